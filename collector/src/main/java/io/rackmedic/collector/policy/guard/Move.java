package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.treatment.Guard;

/** What can be done to a node, with the guards that are asked first. */
public enum Move {
  /**
   * Going on at all. If this is forbidden, a running test is stopped and the drain is left as it
   * is.
   */
  CONTINUE,
  /** The one step of a remedy, which needs no drain. */
  REMEDY,
  DRAIN,
  /** The next step of a treatment. */
  STEP,
  /** Starting a test. */
  TEST,
  QUARANTINE,
  /** Deciding to give the node back. */
  RETURN,
  /** Lifting the drain after that decision. Only what has happened since can forbid it. */
  UNDRAIN;

  boolean isSubjectTo(Guard guard) {
    return switch (guard) {
      case HOLD, STOPPED -> true;
      case CLONED, FOREIGN_HOLD -> this != UNDRAIN;
      case SCHEDULER_DOWN, OBSERVE, STORE_DOWN -> this != CONTINUE && this != UNDRAIN;
      case INCIDENT -> this == DRAIN || this == STEP || this == TEST || this == QUARANTINE;
      case NOT_ALLOWED, APPROVAL -> this == DRAIN || isRepair();
      case UNSCHEDULED, OUT_OF_SERVICE_LIMIT -> this == DRAIN;
      case NODE_REFUSES, ATTEMPTS_SPENT, NODE_LIMIT, BACKOFF, FLEET_LIMIT, OPERANDS -> isRepair();
      case JOBS -> this == STEP || this == TEST;
      case UNWELL -> this == RETURN || this == UNDRAIN;
    };
  }

  boolean isRepair() {
    return this == REMEDY || this == STEP;
  }
}
