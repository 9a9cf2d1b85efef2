package io.rackmedic.collector.policy.treatment;

/** What a treatment can wait for although no guard objects. */
public enum Pending implements Blocker.Reason {
  /** A fault has to last longer before it starts its ladder. */
  LASTING,
  /** Other nodes may be about to fail alike. */
  GATHERING,
  /** A repair that is not one of its steps is running. */
  REPAIR,
  /** The node is expected to be silent, as during a reboot. */
  AWAY,
  SILENT,
  /** The readings cannot tell whether the node is well. */
  UNSEEN,
  SETTLING,
  TEST,
  /** The last test could not tell, and will be run again. */
  UNTESTED,
  PROBATION,
  RETURNING,
  QUARANTINE
}
