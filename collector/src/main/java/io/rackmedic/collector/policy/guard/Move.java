package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.treatment.Guard;
import java.util.Set;

/** What can be done to a node, with the guards that are asked first. */
public enum Move {
  /**
   * Going on at all. If this is forbidden, a running test is stopped and the drain is left as it
   * is.
   */
  CONTINUE,
  /** The one step of a remedy, which needs no drain. */
  REMEDY,
  /**
   * An operator's harmless repair beside a treatment. It cannot wait, so an objection refuses it.
   * Like every order, it has already been refused if the agent or the store cannot take it.
   */
  BESIDE_TREATMENT,
  DRAIN,
  /** The next step of a treatment. */
  STEP,
  /** Cutting the power, in a step that was allowed and counted a moment ago. */
  SWITCH_OFF,
  /** Starting a test. */
  TEST,
  QUARANTINE,
  /** Requeueing or cancelling a job. */
  END_JOB,
  /** Deciding to give the node back. */
  RETURN,
  /** Lifting the drain after that decision. Only what has happened since can forbid it. */
  UNDRAIN;

  /** Those whose answer can change while a BMC is being checked. */
  private static final Set<Guard> BEFORE_SWITCHING_OFF =
      Set.of(
          Guard.HOLD,
          Guard.STOPPED,
          Guard.CLONED,
          Guard.SCHEDULER_DOWN,
          Guard.FOREIGN_HOLD,
          Guard.NOT_ALLOWED,
          Guard.INCIDENT,
          Guard.JOBS,
          Guard.STORE_DOWN);

  boolean isSubjectTo(Guard guard) {
    return switch (this) {
      case SWITCH_OFF -> BEFORE_SWITCHING_OFF.contains(guard);
      case BESIDE_TREATMENT -> guard == Guard.CLONED;
      default -> isUsuallySubjectTo(guard);
    };
  }

  private boolean isUsuallySubjectTo(Guard guard) {
    return switch (guard) {
      case HOLD, STOPPED -> true;
      case CLONED, FOREIGN_HOLD -> this != UNDRAIN;
      case SCHEDULER_DOWN, OBSERVE, STORE_DOWN -> this != CONTINUE && this != UNDRAIN;
      case INCIDENT ->
          this == DRAIN || this == STEP || this == TEST || this == QUARANTINE || this == END_JOB;
      case NOT_ALLOWED, APPROVAL -> this == DRAIN || isRepair();
      case UNSCHEDULED, OUT_OF_SERVICE_LIMIT -> this == DRAIN;
      case NODE_REFUSES, ATTEMPTS_SPENT, NODE_LIMIT, BACKOFF, FLEET_LIMIT, OPERANDS -> isRepair();
      case JOBS -> this == STEP || this == TEST;
      case UNWELL -> this == RETURN || this == UNDRAIN;
    };
  }

  boolean isRepair() {
    return this == REMEDY || this == STEP || this == SWITCH_OFF;
  }
}
