package io.rackmedic.collector.store;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.json.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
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
    return history(HistoryFilter.of(nodes), before, limit);
  }

  /** A page that is filtered by kind may be short, and still have a next one. */
  public HistoryEntry.Page history(HistoryFilter filter, long before, int limit) {
    var where = new Conditions();
    where.among("node", filter.nodes());
    where.anyOf(
        "position IN (SELECT position FROM job_history WHERE job = ?)",
        Stream.ofNullable(filter.job()).toList());
    where.anyOf("happened_at >= ?", millis(filter.since()));
    where.anyOf("happened_at <= ?", millis(filter.until()));
    // Only to read less. The word may also stand elsewhere in the document.
    where.anyOf(
        "document LIKE ?", filter.kinds().stream().map(kind -> "%\"" + kind + "\"%").toList());
    var rows = latest("history", HistoryEntry.class, where, before, limit);
    return new HistoryEntry.Page(
        items(rows, limit).stream()
            .filter(entry -> filter.kinds().isEmpty() || entry.isOfAKindIn(filter.kinds()))
            .toList(),
        next(rows, limit));
  }

  private static List<Long> millis(@Nullable Instant moment) {
    return moment == null ? List.of() : List.of(moment.toEpochMilli());
  }

  /** One more than the limit. */
  private <T> List<Positioned<T>> latest(
      String table, Class<T> type, Conditions where, long before, int limit) {
    where.anyOf("position < ?", List.of(before));
    return sql.query(
        "SELECT position, document FROM "
            + table
            + " WHERE "
            + where.text()
            + " ORDER BY position DESC LIMIT ?",
        documents(type),
        Stream.concat(where.parameters(), Stream.of(limit + 1)).toArray());
  }

  /** The entries that follow a position, oldest first, by their positions. */
  public SortedMap<Long, HistoryEntry> after(long position, int limit) {
    var entries = new TreeMap<Long, HistoryEntry>();
    sql.scan(
        "SELECT position, document FROM history WHERE position > ? ORDER BY position LIMIT ?",
        documents(HistoryEntry.class),
        row -> entries.put(row.position(), row.item()),
        position,
        limit);
    return entries;
  }

  public long lastPosition() {
    return SqlJournal.endOfHistory(sql);
  }

  /** The position up to which a receiver of notices has been told. */
  public Optional<Long> told(String receiver) {
    return Controls.find(sql, Controls.TOLD + receiver, Long.class);
  }

  public SpanTable spans() {
    return new SpanTable(sql);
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
        SuccessRate.of(repairs.stream().filter(repair -> repair.rollout() == null).toList()));
  }

  /** The latest that came in whole. */
  public Optional<SavedCapture> capture(String node) {
    return sql.first(
            "SELECT taken_at FROM captures WHERE node = ? GROUP BY taken_at HAVING COUNT(*) ="
                + " MAX(parts) ORDER BY taken_at DESC",
            row -> row.getLong(1),
            node)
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
    var where = new Conditions();
    where.among("node", nodes);
    var rows = latest("repairs", Repair.class, where, before, limit);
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
