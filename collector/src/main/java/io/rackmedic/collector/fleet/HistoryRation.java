package io.rackmedic.collector.fleet;

import io.rackmedic.core.api.HistoryEntry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Bounds what one node's own words can add to the history in a day, so that it cannot fill the disk
 * for all.
 */
final class HistoryRation {
  static final int A_DAY = 10_000;

  private final Map<String, Integer> used = new HashMap<>();
  private Instant day = Instant.EPOCH;

  /**
   * The entry; or, for the first that is left out, a note that says so. Repairs have limits of
   * their own.
   */
  Optional<HistoryEntry> admit(HistoryEntry entry, Instant now) {
    if (!now.truncatedTo(ChronoUnit.DAYS).equals(day)) {
      day = now.truncatedTo(ChronoUnit.DAYS);
      used.clear();
    }
    if (entry.repair() != null || entry.seconds() != null) {
      return Optional.of(entry);
    }
    int count = used.merge(entry.node(), 1, (before, _) -> Math.min(before + 1, A_DAY + 2));
    return count <= A_DAY
        ? Optional.of(entry)
        : Optional.of(
                HistoryEntry.note(
                    entry.node(),
                    now,
                    HistoryEntry.Type.EVENTS_LOST,
                    "the node has added "
                        + A_DAY
                        + " entries today. More are acted on, but not recorded until midnight UTC"))
            .filter(_ -> count == A_DAY + 1);
  }
}
