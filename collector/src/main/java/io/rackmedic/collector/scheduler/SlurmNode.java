package io.rackmedic.collector.scheduler;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.ForeignClaim.Kind;
import io.rackmedic.core.api.ForeignClaim.Owner;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A node as {@code sinfo} shows it, and whose doing that is.
 *
 * @param state its base state and its flags, in lower case
 * @param reason Slurm keeps one for all of them
 * @param toolReasons how the reasons of the site's tools begin
 */
record SlurmNode(Set<String> state, String reason, List<String> toolReasons) {
  /** What Slurm puts before a reason that it appends. */
  static final String SEPARATOR = " : ";

  private static final int LONGEST_SHOWN = 260;

  SlurmNode withReason(String other) {
    return new SlurmNode(state, other, toolReasons);
  }

  boolean isDrained() {
    return state.contains("drain");
  }

  boolean isDown() {
    return state.contains("down");
  }

  boolean isInvalid() {
    return state.contains("invalid_reg");
  }

  boolean awaitsReboot() {
    return hasAny("reboot_requested", "reboot");
  }

  /** Slurm answers a drain of such a node by requeueing the job, or ending it if it may not be. */
  boolean isBootingForJob() {
    return hasAny("powering_up", "powered_down") && hasAny("allocated", "mixed");
  }

  /** Whether {@code scontrol reboot ASAP} needs the DRAIN flag, whoever else does. */
  boolean drainsForReboot() {
    return awaitsReboot() && isDrained() && parts().anyMatch(SlurmReason.REBOOT_ASAP::matches);
  }

  boolean isDrainedByUs() {
    return isDrained()
        && reason.startsWith(Scheduler.PREFIX)
        && !author().equals(Optional.of(Owner.PERSON));
  }

  /** A tool's reason, by itself or behind ours, with whatever Slurm has appended to it. */
  Optional<String> toolsReason() {
    String text =
        parts().skip(reason.startsWith(Scheduler.PREFIX) ? 1 : 0).collect(joining(SEPARATOR));
    return Optional.of(text)
        .filter(_ -> isClosed() && toolReasons.stream().anyMatch(text::startsWith));
  }

  boolean hasReplacingReason() {
    return parts().limit(1).anyMatch(SlurmReason.REPLACING_DRAIN::matches);
  }

  /** The reason without our part, as far as it still explains the node's state. */
  List<String> slurmsReasons() {
    return isDown() || drainsForReboot()
        ? parts().filter(part -> SlurmReason.of(part).isPresent()).toList()
        : List.of();
  }

  private boolean hasAny(String... flags) {
    return Stream.of(flags).anyMatch(state::contains);
  }

  private boolean isClosed() {
    return hasAny("drain", "down", "fail", "error", "future", "invalid_reg");
  }

  private Stream<String> parts() {
    return Stream.of(reason.split(SEPARATOR, -1));
  }

  /** Who has taken it out of service, if that was neither Slurm nor we. */
  Optional<Owner> author() {
    boolean ours = reason.startsWith(Scheduler.PREFIX);
    if (!isClosed()) {
      return Optional.empty();
    }
    if (toolsReason().isPresent()) {
      return Optional.of(Owner.TOOL);
    }
    return hasAny("fail", "error", "future")
            || parts().skip(ours ? 1 : 0).anyMatch(part -> SlurmReason.of(part).isEmpty())
        ? Optional.of(Owner.PERSON)
        : Optional.empty();
  }

  /** Of all that apply, the one that restricts us most. */
  Optional<ForeignClaim> claim() {
    Optional<Owner> author = author();
    boolean blocked = isDown() || isInvalid() || (isClosed() && !isDrainedByUs());
    if (author.equals(Optional.of(Owner.PERSON))) {
      return claim(Owner.PERSON, Kind.DRAIN, true, describe());
    }
    if (hasAny("maint", "maintenance")) {
      return claim(Owner.PERSON, Kind.RESERVATION, blocked, "a maintenance reservation");
    }
    if (hasAny("reboot_issued")) {
      return claim(Owner.SCHEDULER, Kind.WORK, true, "Slurm is rebooting it");
    }
    if (author.isPresent()) {
      return claim(author.get(), Kind.DRAIN, true, describe());
    }
    if (isDrained() && (isInvalid() || !(isDrainedByUs() || drainsForReboot()))) {
      return claim(Owner.SCHEDULER, Kind.DRAIN, true, describe());
    }
    if (isDown() || isInvalid()) {
      return claim(Owner.SCHEDULER, Kind.DOWN, true, describe());
    }
    if (hasAny("power_down")) {
      // Slurm clears the drain when it does so, which may be at any moment once the node is idle.
      return claim(
          Owner.SCHEDULER,
          hasAny("idle") ? Kind.WORK : Kind.PENDING,
          isDrained(),
          "Slurm has been asked to power it down");
    }
    return awaitsReboot()
        ? claim(
            Owner.SCHEDULER, Kind.PENDING, drainsForReboot(), "Slurm has been asked to reboot it")
        : Optional.empty();
  }

  private static Optional<ForeignClaim> claim(
      Owner owner, Kind kind, boolean blocksJobs, String text) {
    return Optional.of(new ForeignClaim(owner, kind, blocksJobs, Texts.clip(text, LONGEST_SHOWN)));
  }

  private String describe() {
    if (!reason.startsWith(Scheduler.PREFIX) || author().isPresent()) {
      return (isDrained() ? "drained" : "out of service")
          + " in Slurm"
          + (reason.isEmpty() ? "" : ": " + toolsReason().orElse(reason));
    }
    // Under a reason that is already there, Slurm does not always say why it has set DOWN.
    return "out of service in Slurm: "
        + (isInvalid()
            ? "its registration is invalid"
            : !slurmsReasons().isEmpty()
                ? String.join(SEPARATOR, slurmsReasons())
                : hasAny("not_responding")
                    ? "Not responding"
                    : "it has rebooted, or was not responding");
  }

  SchedulerStatus status(List<Job> jobs) {
    SchedulerStatus.Power power =
        hasAny("powered_down", "powering_down", "power", "future")
            ? SchedulerStatus.Power.OFF
            : hasAny("powering_up", "reboot_issued")
                ? SchedulerStatus.Power.BOOTING
                : SchedulerStatus.Power.ON;
    return SchedulerStatus.of(
        isDrainedByUs(),
        claim().orElse(null),
        // Slurm also sets this flag on a node that it has itself switched off or rebooted.
        power != SchedulerStatus.Power.ON || !hasAny("not_responding"),
        // A suspended job leaves its node "idle", and keeps its GPU memory.
        hasAny("idle", "down") && !hasAny("completing") && jobs.isEmpty(),
        jobs,
        power,
        SchedulerStatus.Operands.NONE,
        null);
  }
}
