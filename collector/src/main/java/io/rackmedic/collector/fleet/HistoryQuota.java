package io.rackmedic.collector.fleet;

import io.rackmedic.core.api.HistoryEntry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Bounds what one node's own words can add to the history in a day, so that it cannot fill the disk
 * for all.
 */
final class HistoryQuota {
  static final int A_DAY = 10_000;

  private static final int CHARACTERS_OF_AN_ENTRY = 1000;
  private static final Set<String> OWN_WORDS =
      Stream.of(
              HistoryEntry.Type.FINDING_RAISED,
              HistoryEntry.Type.FINDING_CLEARED,
              HistoryEntry.Type.FLAPPED,
              HistoryEntry.Type.LATE_RESULT,
              HistoryEntry.Type.EVENTS_LOST)
          .map(HistoryEntry.Type::word)
          .collect(Collectors.toUnmodifiableSet());

  /** What is decided about a node has a ration of its own, which its chatter does not use up. */
  private record Account(String node, boolean ownWords) {}

  private final Map<Account, Integer> used = new HashMap<>();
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
    var account = new Account(entry.node(), OWN_WORDS.contains(entry.type()));
    int before = used.getOrDefault(account, 0);
    if (before > A_DAY) {
      return Optional.empty();
    }
    used.put(account, before + 1 + entry.summary().length() / CHARACTERS_OF_AN_ENTRY);
    return Optional.of(
        used.getOrDefault(account, 0) <= A_DAY
            ? entry
            : HistoryEntry.note(
                entry.node(),
                now,
                HistoryEntry.Type.EVENTS_LOST,
                "the node has added "
                    + A_DAY
                    + " entries today. More are acted on, but not recorded until midnight UTC"));
  }
}
