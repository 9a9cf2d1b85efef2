package io.rackmedic.collector.policy.treatment;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.treatment.Phase.Draining;
import io.rackmedic.collector.policy.treatment.Phase.GivenUp;
import io.rackmedic.collector.policy.treatment.Phase.Probation;
import io.rackmedic.collector.policy.treatment.Phase.Proposed;
import io.rackmedic.collector.policy.treatment.Phase.Quarantined;
import io.rackmedic.collector.policy.treatment.Phase.Repairing;
import io.rackmedic.collector.policy.treatment.Phase.Returning;
import io.rackmedic.collector.policy.treatment.Phase.Settling;
import io.rackmedic.collector.policy.treatment.Phase.Testing;
import io.rackmedic.core.api.Repair;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Every way from one phase to another, drawn in docs/healing.md. A fault starts a treatment in
 * {@code Proposed}, and an operator's order starts a new one in a later phase. A hold or a stop is
 * no transition: it keeps the treatment where it is.
 */
@SuppressWarnings("ImmutableEnumChecker")
public enum Transition {
  /** The guards allow the drain. */
  DRAIN(List.of(Proposed.class), _ -> new Draining()),
  /** The ladder's steps can run beside jobs. */
  SKIP_DRAIN(List.of(Proposed.class), _ -> new Repairing()),
  STEP_ORDERED(List.of(Draining.class, Repairing.class), _ -> new Repairing()),
  STEP_RAN(List.of(Repairing.class), attempt -> new Settling(requireNonNull(attempt))),
  /** The readings no longer show the fault. */
  READINGS_GOOD(List.of(Settling.class), attempt -> new Testing(attempt, null)),
  /** An operator's step has no fault or test to judge it, or a script's reboot is to come. */
  STEP_UNJUDGED(List.of(Settling.class), _ -> new Repairing()),
  TESTS_PASSED(List.of(Testing.class), Probation::new),
  /** The readings, a test or the probation have shown a fault, or the node has died. */
  FAILED(List.of(Settling.class, Testing.class, Probation.class), _ -> new Repairing()),
  /** The fault cleared between steps, the node booted, or the scheduler took it out. */
  TESTS_DUE(
      List.of(Draining.class, Repairing.class, Probation.class, Returning.class),
      attempt -> new Testing(attempt, null)),
  /** The probation is over, or nothing had to be done. */
  RETURN(List.of(Draining.class, Repairing.class, Probation.class), _ -> new Returning()),
  /** The node has another fault, whose ladder begins under the same drain. */
  NEXT_FAULT(
      List.of(Draining.class, Repairing.class, Testing.class, Probation.class, Returning.class),
      _ -> new Draining()),
  /** No step is left, no test can tell, or it was in quarantine before an operator's order. */
  QUARANTINE(
      List.of(Draining.class, Repairing.class, Testing.class, Probation.class),
      _ -> new Quarantined()),
  GIVE_UP(List.of(Repairing.class), _ -> new GivenUp()),
  /** An operator says that the node waits for a part. */
  ACKNOWLEDGED(
      List.of(
          Proposed.class,
          Draining.class,
          Repairing.class,
          Settling.class,
          Testing.class,
          Probation.class),
      _ -> new Quarantined()),
  /** A fault that a person mends in place has cleared. */
  MENDED(List.of(Quarantined.class), attempt -> new Testing(attempt, null));

  private final List<Class<?>> from;
  private final Function<@Nullable Repair, Phase> to;

  Transition(List<Class<?>> from, Function<@Nullable Repair, Phase> to) {
    this.from = from;
    this.to = to;
  }

  public boolean startsIn(Phase phase) {
    return from.contains(phase.getClass());
  }

  public Phase next(Phase phase, @Nullable Repair attempt) {
    if (!startsIn(phase)) {
      throw new IllegalStateException(this + " does not start in " + phase.shown());
    }
    return to.apply(attempt);
  }
}
