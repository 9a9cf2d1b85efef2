package io.rackmedic.collector.store;

import java.util.stream.Stream;

/** Deletes what is older than a moment, so little at a time that no decision waits long for it. */
record Pruning(Sql sql, long beforeMillis, long nowMillis) {
  // Positions are nearly in the order of time, so the oldest are found without an index on it.
  // What a wrong clock has dated in the future must not stand in their way.
  private static final String HISTORY =
      "SELECT position FROM (SELECT position, happened_at FROM history WHERE happened_at <= ? ORDER"
          + " BY position LIMIT 500) AS oldest WHERE happened_at < ?";
  private static final String REPAIRS =
      "SELECT id FROM repairs WHERE ordered_at < ? AND outcome IS NOT NULL ORDER BY ordered_at"
          + " LIMIT 500";
  private static final String CAPTURES = "SELECT node FROM captures WHERE taken_at < ? LIMIT 1";

  private static final String JOB_RUNS =
      "SELECT ended_at FROM job_runs WHERE ended_at < ? ORDER BY ended_at LIMIT 500";

  private static final String OPERATIONS =
      "SELECT id FROM operations WHERE ended_at < ? ORDER BY ended_at LIMIT 5";

  private static final String SPANS =
      "SELECT node, began_at FROM spans WHERE ended_at < ? ORDER BY ended_at LIMIT 500";

  boolean isDue() {
    return !sql.query(HISTORY, _ -> true, nowMillis, beforeMillis).isEmpty()
        || Stream.of(REPAIRS, CAPTURES, JOB_RUNS, OPERATIONS, SPANS)
            .anyMatch(old -> !sql.query(old, _ -> true, beforeMillis).isEmpty());
  }

  void deleteSome() {
    sql.update(
        "DELETE FROM job_history WHERE position IN (" + HISTORY + ")", nowMillis, beforeMillis);
    sql.update("DELETE FROM history WHERE position IN (" + HISTORY + ")", nowMillis, beforeMillis);
    sql.update("DELETE FROM job_runs WHERE ended_at IN (" + JOB_RUNS + ")", beforeMillis);
    sql.update("DELETE FROM operations WHERE id IN (" + OPERATIONS + ")", beforeMillis);
    sql.update("DELETE FROM spans WHERE (node, began_at) IN (" + SPANS + ")", beforeMillis);
    sql.update("DELETE FROM repairs WHERE id IN (" + REPAIRS + ")", beforeMillis);
    sql.update(
        "DELETE FROM captures WHERE taken_at < ? AND node IN (" + CAPTURES + ")",
        beforeMillis,
        beforeMillis);
  }
}
