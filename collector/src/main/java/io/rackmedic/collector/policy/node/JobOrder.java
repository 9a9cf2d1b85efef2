package io.rackmedic.collector.policy.node;

import io.rackmedic.core.text.Word;

/**
 * Something to be done to one of a node's jobs, while it still runs there.
 *
 * @param why in words for the job's owner
 */
public record JobOrder(Kind kind, String job, String why) {
  /** They are recorded by these names. */
  public enum Kind implements Word {
    /** Tell its owner. */
    NOTE,
    /** Start it again elsewhere, if it allows that. */
    REQUEUE,
    /** Requeue it, or else cancel it. */
    END
  }

  public boolean isSameAs(JobOrder other) {
    return kind == other.kind && job.equals(other.job);
  }
}
