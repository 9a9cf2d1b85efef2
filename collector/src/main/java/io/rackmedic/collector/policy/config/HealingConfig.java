package io.rackmedic.collector.policy.config;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How treatments are run, and how many are too many.
 *
 * @param settle how long the readings have to clear after a step
 * @param away how long a node that is rebooting or was shut down may be silent
 * @param deadAfter how long both the agent and the scheduler must have lost a node
 * @param unattended the steps that {@code auto} takes without approval only if they are listed here
 */
public record HealingConfig(
    List<Ladder> ladders,
    Duration settle,
    Duration soak,
    Duration probation,
    Duration away,
    Duration deadAfter,
    Set<ActionType> unattended,
    Budget budget,
    Decay flapping,
    Decay offending,
    JobRules jobs) {
  /** Three flaps in ten minutes score at least 2.58, and three offences in two days 2.64. */
  public static final HealingConfig DEFAULT =
      new HealingConfig(
          List.of(),
          Duration.ofMinutes(3),
          Duration.ofMinutes(10),
          Duration.ofMinutes(10),
          Duration.ofMinutes(20),
          Duration.ofMinutes(2),
          Set.of(),
          new Budget(6, 30, 32, 0.05),
          new Decay(Duration.ofMinutes(30), 2.5, 0.5),
          new Decay(Duration.ofDays(7), 2.5, 0.5),
          JobRules.DEFAULT);

  public static final Set<ActionType> MUST_BE_SWITCHED_ON =
      Set.of(ActionType.REBOOT, ActionType.POWER_CYCLE, ActionType.RESTART_KUBELET);

  /** A fault belongs to the first ladder that is for it. */
  public Optional<Ladder> ladderFor(Finding fault) {
    return ladders.stream().filter(ladder -> ladder.isFor(fault)).findFirst();
  }

  public boolean belongsTo(Finding fault, Ladder ladder) {
    return ladderFor(fault).filter(ladder::equals).isPresent();
  }

  public Stream<TestKind> testsFor(Stream<Finding> faults) {
    return faults
        .flatMap(fault -> ladderFor(fault).stream())
        .flatMap(ladder -> ladder.tests().stream());
  }

  public boolean mayRunUnattended(ActionType step) {
    return !MUST_BE_SWITCHED_ON.contains(step) || unattended.contains(step);
  }

  /** The limits on disruptive repairs, and on nodes out of service. */
  public record Budget(int perNodeDaily, int fleetHourly, int mostOut, double mostOutShare) {
    /** At least one, or a small fleet could never be repaired. */
    public int mostOutOf(int nodes) {
      return Math.max(1, Math.min(mostOut, (int) (mostOutShare * nodes + 1e-9)));
    }
  }
}
