package io.rackmedic.collector.store;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.json.Json;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reads history and repairs a page at a time, newest first. One thread uses it. */
public final class HistoryReader implements AutoCloseable {
  private record Positioned<T>(long position, T item) {}

  /** In one query. */
  public static final int MAX_NODES = 10_000;

  private static final int MAX_RATED = 20_000;

  private final Sql sql;

  public HistoryReader(DataSource source) {
    this.sql = new Sql(source);
  }

  public HistoryEntry.Page history(String node, long before, int limit) {
    return history(Set.of(node), before, limit);
  }

  public HistoryEntry.Page history(Set<String> nodes, long before, int limit) {
    var rows = latest("history", HistoryEntry.class, nodes, before, limit);
    return new HistoryEntry.Page(items(rows, limit), next(rows, limit));
  }

  /** One more than the limit, of these nodes or with none of all. */
  private <T> List<Positioned<T>> latest(
      String table, Class<T> type, Set<String> nodes, long before, int limit) {
    String ofNodes =
        nodes.isEmpty()
            ? ""
            : "node IN (" + String.join(", ", Collections.nCopies(nodes.size(), "?")) + ") AND ";
    return sql.query(
        "SELECT position, document FROM "
            + table
            + " WHERE "
            + ofNodes
            + "position < ? ORDER BY position DESC LIMIT ?",
        documents(type),
        Stream.<Object>concat(nodes.stream(), Stream.of(before, limit + 1)).toArray());
  }

  /** The whole fleet's, or only what met one job. */
  public HistoryEntry.Page historyOfAll(@Nullable String job, long before, int limit) {
    var rows =
        job == null
            ? latest("history", HistoryEntry.class, Set.of(), before, limit)
            : sql.query(
                "SELECT position, document FROM job_history JOIN history USING (position) WHERE job"
                    + " = ? AND position < ? ORDER BY position DESC LIMIT ?",
                documents(HistoryEntry.class),
                job,
                before,
                limit + 1);
    return new HistoryEntry.Page(items(rows, limit), next(rows, limit));
  }

  /**
   * A node's entries from a moment on, and the last ones before it, oldest first.
   *
   * @param limit of each of the two
   */
  public List<HistoryEntry> around(String node, Instant moment, int limit) {

    return Stream.of("< ? ORDER BY position DESC", ">= ? ORDER BY position")
        .flatMap(side ->
            sql
                .query(
                    "SELECT position, document FROM history WHERE node = ? AND happened_at "
                        + side
                        + " LIMIT ?",
                    documents(HistoryEntry.class),
                    node,
                    moment.toEpochMilli(),
                    limit)
                .stream())
        .sorted(Comparator.comparingLong(Positioned::position))
        .map(Positioned::item)
        .toList();
  }

  public OperationTable operations() {
    return new OperationTable(sql);
  }

  public JobRunTable jobRuns() {
    return new JobRunTable(sql);
  }

  /** Of the latest repairs since that moment, up to a number that is quick to read. */
  public SuccessRate.Page successRates(Instant since) {
    List<Repair> repairs =
        sql.query(
            "SELECT document FROM repairs WHERE ordered_at > ? ORDER BY ordered_at DESC LIMIT ?",
            row -> Json.read(row.getString(1), Repair.class).withSteps(List.of(), since),
            since.toEpochMilli(),
            MAX_RATED);
    return new SuccessRate.Page(
        repairs.size() < MAX_RATED ? since : repairs.getLast().orderedAt(),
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

  /** Of these nodes, or with none of all. */
  public Repair.Page repairs(Set<String> nodes, long before, int limit) {
    var rows = latest("repairs", Repair.class, nodes, before, limit);
    return new Repair.Page(items(rows, limit), next(rows, limit));
  }

  /** For a standby, which has no journal. */
  public List<StoredToken> tokens() {
    return SqlJournal.tokens(sql);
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
