package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells of what only a running agent knows about itself. */
public record AgentCheck() implements Check {
  /** Logs can no longer be read side by side, and Slurm's munge gives up at five times as much. */
  public static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(1);

  /**
   * How the agent stands.
   *
   * @param clockAhead of the collector's; null until that is known
   * @param writeFailure why it cannot write to its data folder
   */
  public record Status(@Nullable Duration clockAhead, @Nullable String writeFailure) {
    Optional<String> whyNoRepairs() {
      return Optional.ofNullable(writeFailure)
          .map(
              "the agent cannot repair this node, because it cannot write to its data folder: "
                  ::concat);
    }
  }

  @Override
  public String name() {
    return "agent";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    Optional<Status> status = snapshot.find(Status.class);
    status
        .flatMap(Status::whyNoRepairs)
        .ifPresent(why ->
            result.raise(
                FindingKind.CANNOT_REPAIR,
                Severity.DEGRADED,
                "data-folder",
                why,
                "Free some space on that disk, or make it writable. The agent goes on by itself."));
    status
        .map(Status::clockAhead)
        .filter(ahead -> ahead.abs().compareTo(CLOCK_TOLERANCE) >= 0)
        .ifPresent(ahead ->
            result.raise(
                FindingKind.CLOCK_OFF,
                Severity.INFO,
                "clock",
                "the node's clock is %s %s the collector's"
                    .formatted(
                        Durations.format(
                            ahead.abs().plusSeconds(30).truncatedTo(ChronoUnit.MINUTES)),
                        ahead.isNegative() ? "behind" : "ahead of"),
                "Check NTP on the node. If every node shows this, check it on the collector."));
  }

  static void export(Snapshot snapshot, Samples samples) {
    snapshot
        .find(Status.class)
        .map(Status::clockAhead)
        .ifPresent(ahead -> samples.put(Metric.CLOCK_OFFSET, (double) ahead.toSeconds()));
  }
}
