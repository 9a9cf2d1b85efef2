package io.rackmedic.collector.store;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reads history and repairs a page at a time, newest first. One thread uses it. */
public final class Archive implements AutoCloseable {
  private record Positioned<T>(long position, T item) {}

  private static final int MOST_RATED = 20_000;

  private final Sql sql;

  public Archive(DataSource source) {
    this.sql = new Sql(source);
  }

  public HistoryEntry.Page history(String node, long before, int limit) {
    var rows =
        sql.query(
            "SELECT position, document FROM history WHERE node = ? AND position < ? ORDER BY"
                + " position DESC LIMIT ?",
            documents(HistoryEntry.class),
            node,
            before,
            limit + 1);
    return new HistoryEntry.Page(items(rows, limit), next(rows, limit));
  }

  /** The whole fleet's, or only what met one job. */
  public HistoryEntry.Page historyOfAll(@Nullable String job, long before, int limit) {
    var rows =
        job == null
            ? sql.query(
                "SELECT position, document FROM history WHERE position < ? ORDER BY position DESC"
                    + " LIMIT ?",
                documents(HistoryEntry.class),
                before,
                limit + 1)
            : sql.query(
                "SELECT position, document FROM job_history JOIN history USING (position) WHERE job"
                    + " = ? AND position < ? ORDER BY position DESC LIMIT ?",
                documents(HistoryEntry.class),
                job,
                before,
                limit + 1);
    return new HistoryEntry.Page(items(rows, limit), next(rows, limit));
  }

  /** Of the latest repairs since that moment, up to a number that is quick to read. */
  public SuccessRate.Page successRates(Instant since) {
    List<Repair> repairs =
        sql.query(
            "SELECT document FROM repairs WHERE ordered_at > ? ORDER BY ordered_at DESC LIMIT ?",
            row -> Json.read(row.getString(1), Repair.class).withSteps(List.of(), since),
            since.toEpochMilli(),
            MOST_RATED);
    return new SuccessRate.Page(
        repairs.size() < MOST_RATED ? since : repairs.getLast().orderedAt(),
        SuccessRate.of(repairs));
  }

  /** The latest that came in whole. */
  public Optional<SavedCapture> capture(String node) {
    return sql
        .query(
            "SELECT taken_at FROM captures WHERE node = ? GROUP BY taken_at HAVING COUNT(*) ="
                + " MAX(parts) ORDER BY taken_at DESC",
            row -> row.getLong(1),
            node)
        .stream()
        .findFirst()
        .map(takenAt ->
            new SavedCapture(
                node,
                Instant.ofEpochMilli(takenAt),
                String.join(
                    "",
                    sql.query(
                        "SELECT zip FROM captures WHERE node = ? AND taken_at = ? ORDER BY part",
                        row -> row.getString(1),
                        node,
                        takenAt))));
  }

  public Repair.Page repairs(long before, int limit) {
    var rows =
        sql.query(
            "SELECT position, document FROM repairs WHERE position < ? ORDER BY position DESC LIMIT"
                + " ?",
            documents(Repair.class),
            before,
            limit + 1);
    return new Repair.Page(items(rows, limit), next(rows, limit));
  }

  private static <T> Sql.Row<Positioned<T>> documents(Class<T> type) {
    return row -> new Positioned<>(row.getLong(1), Json.read(row.getString(2), type));
  }

  private static <T> List<T> items(List<Positioned<T>> rows, int limit) {
    return rows.stream().limit(limit).map(Positioned::item).toList();
  }

  private static <T> @Nullable Long next(List<Positioned<T>> rows, int limit) {
    return rows.size() > limit ? rows.get(limit - 1).position() : null;
  }

  @Override
  public void close() {
    sql.close();
  }
}
