package io.rackmedic.agent.triage.job;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.job.LogVerdict;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The errors of one job, from one log or several, and the verdict that they lead to. */
public final class JobErrors {
  public static final String CHECK = "job-log";
  static final int MOST_WITNESSES = 100;

  private final List<JobError> errors;
  private final boolean passed;

  /** The errors are in the log's order. */
  JobErrors(List<JobError> errors, boolean passed) {
    this.errors = errors;
    this.passed = passed;
  }

  /** The first of those that explain most. */
  static Optional<JobError> causeAmong(List<JobError> errors) {
    return errors.stream().min(Comparator.comparing(JobError::role));
  }

  /** As one of several files. */
  public JobErrors in(String file) {
    return new JobErrors(errors.stream().map(error -> error.in(file)).toList(), passed);
  }

  /** With those of a further file. Only what the verdict needs is kept. */
  public JobErrors and(JobErrors later) {
    List<JobError> all = Stream.concat(errors.stream(), later.errors.stream()).toList();
    var needed = new HashSet<JobError>();
    causeAmong(all).ifPresent(needed::add);
    all.stream().filter(JobErrors::mayFollow).limit(MOST_WITNESSES + 1).forEach(needed::add);
    all.stream().filter(error -> error.role() == Role.NOTICE).findFirst().ifPresent(needed::add);
    return new JobErrors(all.stream().filter(needed::contains).toList(), passed || later.passed);
  }

  private static boolean mayFollow(JobError error) {
    return error.role() == Role.CLUE || error.role() == Role.WITNESS;
  }

  public List<Finding> findings() {
    return errors.stream().flatMap(error -> error.finding().stream()).toList();
  }

  private Optional<JobError> cause() {
    boolean survived = passed && errors.stream().allMatch(error -> error.role() == Role.WARNING);
    return survived ? Optional.empty() : causeAmong(errors);
  }

  public LogVerdict verdict() {
    JobError cause = cause().orElse(null);
    if (cause == null) {
      return passed
          ? new LogVerdict(
              LogVerdict.Blame.NOBODY,
              "The run came to its end with no error. Its speed was not judged.",
              "If it was slow, compare it with the same run on other nodes.",
              null,
              List.of())
          : new LogVerdict(
              LogVerdict.Blame.UNKNOWN,
              "The log has no error that triage knows, and does not show the end of the run.",
              "Give triage the whole output of every rank, with standard error.",
              null,
              List.of());
    }
    return new LogVerdict(
        cause.pattern().blame(),
        cause.pattern().summary(),
        cause.pattern().next(),
        cause.witness(),
        errors.stream()
            .filter(error -> mayFollow(error) && !error.equals(cause))
            .limit(MOST_WITNESSES)
            .map(JobError::witness)
            .toList());
  }

  /** Present unless the log either clears the nodes or blames one. */
  public Optional<BlindSpot> doubt() {
    boolean unsure =
        verdict().blame() == LogVerdict.Blame.UNKNOWN
            || cause().filter(cause -> cause.pattern().is(JobPattern.Trait.UNSURE)).isPresent();
    return unsure
        ? Optional.of(
            new BlindSpot(CHECK, null, "the job's log cannot tell whether a node is at fault"))
        : Optional.empty();
  }
}
