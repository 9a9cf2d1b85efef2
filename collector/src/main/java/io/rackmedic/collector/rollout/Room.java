package io.rackmedic.collector.rollout;

import io.rackmedic.core.text.Texts;
import org.jspecify.annotations.Nullable;

/**
 * What the rest of the fleet leaves to a rollout.
 *
 * @param limit how many nodes may be out of service
 * @param out how many count towards that now
 * @param repairWaits whether the limit keeps a faulty node from being drained
 * @param pause why nothing may begin anywhere
 */
public record Room(
    int limit, int out, boolean repairWaits, boolean hasScheduler, @Nullable String pause) {
  /** One place is kept for the next fault, unless there is only one. */
  int mostAtOnce() {
    return Math.max(1, limit - 1);
  }

  int free() {
    return repairWaits ? 0 : mostAtOnce() - out;
  }

  String whyFull() {
    return repairWaits
        ? "a repair waits for a place under the limit on nodes out of service, and comes first"
        : "%s out of service, of the %d allowed%s"
            .formatted(
                Texts.count(out, "node"),
                limit,
                limit > 1 ? ", and one place is kept for repairs" : "");
  }
}
