package io.rackmedic.collector.store;

import java.util.stream.Stream;

/** Deletes what is older than a moment, so little at a time that no decision waits long for it. */
record Pruning(Sql sql, long beforeMillis) {
  // Positions are nearly in the order of time, so the oldest are found without an index on it.
  private static final String HISTORY =
      "SELECT position FROM (SELECT position, happened_at FROM history ORDER BY position LIMIT 500)"
          + " AS oldest WHERE happened_at < ?";
  private static final String REPAIRS =
      "SELECT id FROM repairs WHERE ordered_at < ? AND outcome IS NOT NULL ORDER BY ordered_at"
          + " LIMIT 500";
  private static final String CAPTURES = "SELECT node FROM captures WHERE taken_at < ? LIMIT 1";

  boolean isDue() {
    return Stream.of(HISTORY, REPAIRS, CAPTURES)
        .anyMatch(old -> !sql.query(old, _ -> true, beforeMillis).isEmpty());
  }

  void deleteSome() {
    sql.update("DELETE FROM job_history WHERE position IN (" + HISTORY + ")", beforeMillis);
    sql.update("DELETE FROM history WHERE position IN (" + HISTORY + ")", beforeMillis);
    sql.update("DELETE FROM repairs WHERE id IN (" + REPAIRS + ")", beforeMillis);
    sql.update(
        "DELETE FROM captures WHERE taken_at < ? AND node IN (" + CAPTURES + ")",
        beforeMillis,
        beforeMillis);
  }
}
