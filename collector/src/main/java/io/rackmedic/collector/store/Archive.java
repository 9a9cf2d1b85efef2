package io.rackmedic.collector.store;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.json.Json;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reads history and repairs a page at a time, newest first. One thread uses it. */
public final class Archive implements AutoCloseable {
  private record Positioned<T>(long position, T item) {}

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
