package io.rackmedic.collector.store;

import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Work on many nodes that outlasts a collector. */
public final class OperationTable {
  private static final int MAX_LISTED = 100;

  /** A kind of operation, with the types of its summary and of its whole. */
  public record Kind<S, D>(String word, Class<S> summary, Class<D> document) {
    public static final Kind<AcceptanceReport.Summary, AcceptanceReport> ACCEPTANCE =
        new Kind<>("acceptance", AcceptanceReport.Summary.class, AcceptanceReport.class);
    public static final Kind<Rollout.Summary, Rollout> ROLLOUT =
        new Kind<>("rollout", Rollout.Summary.class, Rollout.class);
  }

  record Row(
      String id,
      Kind<?, ?> kind,
      Instant startedAt,
      @Nullable Instant endedAt,
      Object summary,
      Object document) {}

  private final Sql sql;

  OperationTable(Sql sql) {
    this.sql = sql;
  }

  void put(Row row) {
    sql.update(
"""
INSERT INTO operations (id, kind, started_at, ended_at, summary, document) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at, summary = excluded.summary, document = excluded.document
""",
        row.id(),
        row.kind().word(),
        row.startedAt().toEpochMilli(),
        row.endedAt() == null ? null : (Long) row.endedAt().toEpochMilli(),
        Json.write(row.summary()),
        Json.write(row.document()));
  }

  /** Those that have not ended, oldest first. */
  <D> List<D> open(Kind<?, D> kind) {
    return sql.query(
        "SELECT document FROM operations WHERE kind = ? AND ended_at IS NULL ORDER BY started_at,"
            + " id",
        row -> Json.read(row.getString(1), kind.document()),
        kind.word());
  }

  public <D> Optional<D> find(Kind<?, D> kind, String id) {
    return sql.first(
        "SELECT document FROM operations WHERE kind = ? AND id = ?",
        row -> Json.read(row.getString(1), kind.document()),
        kind.word(),
        id);
  }

  /** Newest first. */
  public <S> List<S> latest(Kind<S, ?> kind) {
    return sql.query(
        "SELECT summary FROM operations WHERE kind = ? ORDER BY started_at DESC, id DESC LIMIT ?",
        row -> Json.read(row.getString(1), kind.summary()),
        kind.word(),
        MAX_LISTED);
  }
}
