package io.rackmedic.collector.policy.treatment;

/** The reasons to forbid a move, in the order in which {@code Guards} asks them. */
public enum Guard implements Blocker.Reason {
  HOLD,
  STOPPED,
  CLONED,
  SCHEDULER_DOWN,
  FOREIGN_HOLD,
  OBSERVE,
  NOT_ALLOWED,
  UNSCHEDULED,
  INCIDENT,
  NODE_REFUSES,
  ATTEMPTS_SPENT,
  NODE_LIMIT,
  BACKOFF,
  APPROVAL,
  OUT_OF_SERVICE_LIMIT,
  JOBS,
  FLEET_LIMIT,
  STORE_DOWN,
  OPERANDS,
  UNWELL
}
