package io.rackmedic.core.api;

import io.rackmedic.core.text.Word;

/**
 * Something that the scheduler shows on a node, and that Rackmedic did not put there.
 *
 * @param blocksJobs whether it keeps new jobs away
 * @param reason for people, as in {@code drained in Slurm: Kill task failed}
 */
public record ForeignClaim(Owner owner, Kind kind, boolean blocksJobs, String reason) {
  /** Who put it there. Whatever cannot be told is a person's. */
  public enum Owner implements Word {
    PERSON,
    SCHEDULER,
    /** A program whose reasons the site has listed, such as NHC. */
    TOOL,
    GPU_OPERATOR
  }

  /** What it is. */
  public enum Kind implements Word {
    /** A drain or cordon, which stays until it is lifted. */
    DRAIN,
    /** Out of service in a way that the scheduler may end by itself. */
    DOWN,
    RESERVATION,
    /** A reboot or an upgrade that has not begun. */
    PENDING,
    /** Work on the node that is under way, such as a driver's upgrade. */
    WORK
  }

  /** Whether it counts as a hold, so that nothing is done unless an operator orders it. */
  public boolean stopsRepairs() {
    return owner == Owner.PERSON || kind == Kind.WORK;
  }

  /** Whether a person has drained the node, and so need not be told about it. */
  public boolean mutesAlerts() {
    return owner == Owner.PERSON && kind == Kind.DRAIN && blocksJobs;
  }

  /**
   * Whether it keeps jobs away as surely as our own drain would. A tool lifts its own when it
   * likes.
   */
  public boolean servesAsDrain() {
    return kind == Kind.DRAIN && blocksJobs && owner != Owner.TOOL;
  }

  /** Whether our drain may, and must, go on top of it to keep the node out. */
  public boolean allowsOurDrain() {
    return !stopsRepairs() && !servesAsDrain();
  }

  /** Whether Rackmedic may lift it once the node has passed its tests. */
  public boolean isLiftable() {
    return owner == Owner.SCHEDULER && (kind == Kind.DRAIN || kind == Kind.DOWN);
  }
}
