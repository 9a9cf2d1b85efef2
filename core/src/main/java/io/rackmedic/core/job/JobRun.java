package io.rackmedic.core.job;

import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run of a Slurm job or a pod. A job that is requeued has several.
 *
 * @param number for a task of an array or a part of a heterogeneous job, the id that its node knows
 * @param user for a pod, its namespace
 * @param nodes a hostlist
 * @param endedAt absent while it runs
 */
public record JobRun(
    String id,
    @Nullable String number,
    String user,
    State state,
    String nodes,
    Instant startedAt,
    @Nullable Instant endedAt) {
  /** How it stands, or how it ended. */
  public enum State implements Word {
    RUNNING,
    COMPLETED,
    FAILED,
    NODE_FAILED,
    OUT_OF_MEMORY,
    TIMED_OUT,
    CANCELLED,
    /** It was requeued or deleted, or the scheduler forgot it before it was seen to end. */
    ENDED;

    /** Whether hardware could have made it end so. */
    public boolean isFailure() {
      return this == FAILED || this == NODE_FAILED;
    }

    /** Slurm requeues a batch job when it loses a node, and the run then only leaves the list. */
    public boolean mayHaveLostANode() {
      return this == NODE_FAILED || this == ENDED;
    }
  }

  public Set<String> nodeNames() {
    return Hostlist.expand(nodes);
  }

  public boolean isCalled(String name) {
    return name.equals(id) || name.equals(number);
  }

  public JobRun endingAt(Instant moment) {
    return new JobRun(id, number, user, State.ENDED, nodes, startedAt, moment);
  }
}
