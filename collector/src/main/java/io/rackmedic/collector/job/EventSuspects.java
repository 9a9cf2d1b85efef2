package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Event;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tells which events met a run of a job, and how much each says. */
final class EventSuspects {
  /** The slowest fault that can kill a job is found this long after it. */
  private static final Duration FOUND_WITHIN = Duration.ofMinutes(3);

  /** The scheduler gives a node's jobs up before the node is back, or is called dead. */
  private static final Duration DEATH_FOUND_WITHIN = Duration.ofMinutes(15);

  /** While they are only degraded, no job notices these. */
  private static final Set<FindingKind> UNNOTICED =
      Set.of(
          FindingKind.FAN_FAILED,
          FindingKind.POWER_SUPPLY_FAILED,
          FindingKind.REDUNDANCY_LOST,
          FindingKind.BATTERY_LOW,
          FindingKind.VOLTAGE_OUT_OF_RANGE,
          FindingKind.BMC_LOG_FULL,
          FindingKind.MEMORY_ERROR_RATE,
          FindingKind.NVME_FAILED,
          FindingKind.LAST_BOOT_CRASHED,
          FindingKind.CABLE_HOT,
          FindingKind.CLOCK_OFF,
          FindingKind.CANNOT_REPAIR,
          FindingKind.NODE_CLONED,
          FindingKind.GPU_NOT_OFFERED,
          FindingKind.REPEAT_OFFENDER,
          FindingKind.ODD_ONE_OUT,
          FindingKind.PROFILE_UNMET);

  private EventSuspects() {}

  static boolean met(Event event, JobRun run) {
    Instant end = run.endedAt();
    // The scheduler's times are whole seconds.
    return (event.until() == null || !event.until().isBefore(run.startedAt()))
        && (end == null
            || event.from() == null
            || event.from().isBefore(end.plusSeconds(1).plus(allowedDelay(event, run))));
  }

  /** What was done to an earlier run of the job does not count. */
  static boolean endedByUs(List<Event> events, JobRun run) {
    return events.stream().anyMatch(event -> event.kind() == Event.Kind.ACTION && met(event, run));
  }

  private static Duration allowedDelay(Event event, JobRun run) {
    Finding finding = event.finding();
    if (event.kind() == Event.Kind.REBOOT) {
      return run.state() == JobRun.State.NODE_FAILED ? DEATH_FOUND_WITHIN : Duration.ZERO;
    }
    if (finding != null && finding.is(FindingKind.NODE_DEAD)) {
      return run.state().mayHaveLostANode() ? DEATH_FOUND_WITHIN : Duration.ZERO;
    }
    return run.state().isFailure() && event.severity().isFault() ? FOUND_WITHIN : Duration.ZERO;
  }

  /** Only a run that Rackmedic has ended is known to have lasted until its fault. */
  static Optional<Suspect> of(Event event, JobRun run, boolean endedByUs) {
    Finding finding = event.finding();
    boolean unnoticed =
        finding != null
            && event.severity() != Severity.FAILED
            && finding.isOfAKind(UNNOTICED::contains);
    if (!event.severity().isFault() || unnoticed || event.kind() == Event.Kind.INCIDENT) {
      return Optional.empty();
    }
    Instant from = requireNonNullElse(event.from(), Instant.MIN);
    Instant end = requireNonNullElse(run.endedAt(), Instant.MAX.minusSeconds(1));
    boolean late = from.isAfter(end.plusSeconds(1));
    boolean mayHaveEnded =
        run.state() == JobRun.State.ENDED
            && !endedByUs
            && from.isAfter(end.minus(JobArchive.POLLED_EVERY))
            && !from.isBefore(run.startedAt());
    boolean sure =
        event.severity() == Severity.FAILED
            && !mayHaveEnded
            && (!late || run.state() == JobRun.State.NODE_FAILED);
    String when =
        from.isBefore(run.startedAt())
            ? "since before the job started"
            : late
                ? "found " + between(end, from) + " after the job ended"
                : mayHaveEnded
                    ? "at about the time when the job ended"
                    : between(run.startedAt(), from) + " into the job";
    return Optional.of(
        Suspect.of(
            event.node(),
            finding == null ? null : finding.device(),
            sure ? Confidence.LIKELY : Confidence.POSSIBLE,
            event.text() + " (" + when + ")."));
  }

  private static String between(Instant earlier, Instant later) {
    return Durations.format(Duration.between(earlier, later).truncatedTo(ChronoUnit.SECONDS));
  }
}
