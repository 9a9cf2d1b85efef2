package io.rackmedic.core.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.api.FaultHeadline;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.JobReport.Verdict;
import io.rackmedic.core.job.NodeDirectory.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds what a job's log says to its report, in terms of the job's nodes and ports. */
public final class LogSuspects {
  private final JobReport report;
  private final NodeDirectory directory;
  private final List<Suspect> suspects = new ArrayList<>();
  private final List<String> notes;

  private LogSuspects(JobReport report) {
    this.report = report;
    directory = new NodeDirectory(requireNonNullElse(report.addresses(), List.of()));
    notes = new ArrayList<>(report.notes());
  }

  /** The report must have its nodes' addresses. */
  public static JobReport add(JobReport report, @Nullable LogVerdict log, List<Finding> findings) {
    var reader = new LogSuspects(report);
    findings.stream().filter(Finding::isOpenFault).forEach(reader::take);
    if (log != null
        && log.cause() != null
        && (log.blame() == LogVerdict.Blame.NODE || log.blame() == LogVerdict.Blame.UNKNOWN)) {
      reader.take(log.cause());
    }
    return reader.finish(log);
  }

  private void take(Finding fault) {
    if (fault.is(FindingKind.NODE_DEAD)
        && report.runs().stream().noneMatch(run -> run.state().mayHaveLostANode())) {
      notes.add(
          "The log says that Slurm lost a node, but this job did not end that way. It may be"
              + " another job's log.");
      return;
    }
    String text = FaultHeadline.of(fault, List.of());
    placeOf(fault.host())
        .ifPresentOrElse(
            place ->
                suspects.add(
                    Suspect.of(
                        place.node(),
                        fault.device(),
                        fault.isFailure() ? Confidence.LIKELY : Confidence.POSSIBLE,
                        text + " (from the log).")),
            () ->
                notes.add(
                    "The log has a fault "
                        + (fault.host() == null
                            ? "and does not say where"
                            : "on " + fault.host() + ", which is none of the job's nodes")
                        + ": "
                        + text
                        + "."));
  }

  /** An error on a link shows at one end, and may come from either. */
  private void take(LogVerdict.Witness cause) {
    String line = "line " + cause.line() + " of the log";
    placeOf(cause.host())
        .filter(place -> suspects.stream().noneMatch(it -> it.node().equals(place.node())))
        .ifPresent(place ->
            suspects.add(
                Suspect.of(
                    place.node(),
                    cause.port(),
                    Confidence.HINT,
                    "It saw the first error, in " + line + ".")));
    String peer = cause.peer();
    if (peer != null) {
      directory
          .find(peer)
          .ifPresentOrElse(
              place ->
                  suspects.add(
                      Suspect.of(
                          place.node(),
                          place.port(),
                          Confidence.HINT,
                          "It is the other end (" + peer + ") in " + line + ".")),
              () ->
                  notes.add(
                      "The other end in "
                          + line
                          + " is "
                          + peer
                          + ", which is no known address of the job's nodes."));
    }
  }

  /** A job on one node need not name it. */
  private Optional<Place> placeOf(@Nullable String host) {
    List<String> nodes =
        report.runs().stream()
            .flatMap(run -> run.nodeNames().stream())
            .distinct()
            .limit(2)
            .toList();
    return host != null
        ? directory.find(host)
        : Optional.of(new Place(nodes.getFirst(), null)).filter(_ -> nodes.size() == 1);
  }

  private JobReport finish(@Nullable LogVerdict log) {
    List<Suspect> ranked =
        Verdicts.rank(Stream.concat(report.suspects().stream(), suspects.stream()));
    boolean blamesNode = log != null && log.blame() == LogVerdict.Blame.NODE;
    Verdict verdict = Verdicts.of(ranked, report.verdict());
    // It cannot be called sound only because the log does not say which node it means.
    boolean unplaced = blamesNode && (verdict == Verdict.NO_SIGN || verdict == Verdict.UNKNOWN);
    String summary =
        unplaced
            ? "The log points to a node, but not to one of this job's."
            : Verdicts.summary(verdict, ranked);
    return new JobReport(
        report.job(),
        unplaced ? Verdict.UNKNOWN : verdict,
        summary,
        report.runs(),
        ranked,
        report.events(),
        notes,
        null,
        log);
  }
}
