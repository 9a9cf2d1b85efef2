package io.rackmedic.core.api;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A node as its scheduler sees it.
 *
 * @param known false if the scheduler has no such node
 * @param drainedByUs whether our own drain or cordon is in force
 * @param foreign the reason of {@code claim}
 * @param admitsJobs present, and true, if it can be given jobs in spite of that
 * @param idle whether nothing is running or finishing on it
 * @param gpusOffered how many GPUs Kubernetes would give out
 * @param claim what someone or something else has put on the node
 * @param unresponsive present, and true, if the scheduler has lost touch with the node
 */
public record SchedulerStatus(
    boolean known,
    boolean drainedByUs,
    @Nullable String foreign,
    @Nullable Boolean admitsJobs,
    boolean idle,
    List<Job> jobs,
    Power power,
    Operands operands,
    @Nullable Integer gpusOffered,
    @Nullable ForeignClaim claim,
    @Nullable Boolean unresponsive) {
  public static final SchedulerStatus ABSENT =
      new SchedulerStatus(
          false, false, null, null, true, List.of(), Power.ON, Operands.NONE, null, null, null);

  /** A node that the scheduler has. */
  public static SchedulerStatus of(
      boolean drainedByUs,
      @Nullable ForeignClaim claim,
      boolean responds,
      boolean idle,
      List<Job> jobs,
      Power power,
      Operands operands,
      @Nullable Integer gpusOffered) {
    return new SchedulerStatus(
        true,
        drainedByUs,
        claim == null ? null : claim.reason(),
        (claim != null && !claim.blocksJobs() && !drainedByUs) ? true : null,
        idle,
        jobs,
        power,
        operands,
        gpusOffered,
        claim,
        responds ? null : true);
  }

  public boolean isUnresponsive() {
    return Boolean.TRUE.equals(unresponsive);
  }

  public boolean hasClaim(Predicate<ForeignClaim> sort) {
    return claim != null && sort.test(claim);
  }

  /** Whether the scheduler would start a job there now. It may know the node by another name. */
  public boolean takesJobs() {
    return !drainedByUs
        && !hasClaim(ForeignClaim::blocksJobs)
        && power == Power.ON
        && !isUnresponsive();
  }

  /** What the scheduler itself has done to the node's power. */
  public enum Power implements Word {
    ON,
    OFF,
    BOOTING
  }

  /** The GPU Operator's pods, which keep the GPUs open. */
  public enum Operands implements Word {
    NONE,
    RUNNING,
    PAUSING,
    PAUSED
  }

  /** When the last job must end; empty if one of them has no limit. */
  public Optional<Instant> lastJobEnds() {
    return jobs.stream().anyMatch(job -> job.endsAt() == null)
        ? Optional.empty()
        : jobs.stream().map(job -> requireNonNull(job.endsAt())).max(Comparator.naturalOrder());
  }

  public String describeJobs() {
    return jobs.isEmpty()
        ? "a job is starting or finishing"
        : Texts.count(jobs.size(), "job")
            + " ("
            + Texts.clip(jobs.stream().map(Job::id).collect(joining(", ")), 200)
            + ")"
            + lastJobEnds()
                .map(end -> "; the last ends by " + end.truncatedTo(ChronoUnit.SECONDS))
                .orElse("; there is no time limit to go by");
  }
}
