package io.rackmedic.core.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A Slurm job, or a pod as {@code NAMESPACE/NAME}.
 *
 * @param endsAt its time limit, if it has one
 * @param number for a task of an array or a part of a heterogeneous job, the id that its node knows
 */
public record Job(
    String id, @Nullable String user, @Nullable Instant endsAt, @Nullable String number) {
  public Job(String id, @Nullable String user, @Nullable Instant endsAt) {
    this(id, user, endsAt, null);
  }

  public boolean isCalled(String name) {
    return name.equals(id) || name.equals(number);
  }
}
