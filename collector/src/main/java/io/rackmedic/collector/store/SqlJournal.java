package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.NodeRecord;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Switch;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** The journal in SQL that both SQLite and PostgreSQL accept. */
public final class SqlJournal implements Journal, AutoCloseable {
  private final Sql sql;
  private final long epoch;

  /**
   * Takes over the store. The epoch follows the clock, so that it also rises past a restored
   * backup.
   */
  public SqlJournal(DataSource source, Instant now) {
    sql = new Sql(source);
    long previous = sql.query("SELECT epoch FROM collector", row -> row.getLong(1)).getFirst();
    epoch = Math.max(previous + 1, now.getEpochSecond());
    if (sql.update("UPDATE collector SET epoch = ? WHERE epoch = ?", epoch, previous) != 1) {
      throw deposed();
    }
  }

  private static StoreException deposed() {
    return new StoreException("another collector has taken over this database", null);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public List<NodeState> nodes() {
    var underWay = new HashMap<String, Repair>();
    sql
        .query(
            "SELECT document FROM repairs WHERE outcome IS NULL",
            row -> Json.read(row.getString(1), Repair.class))
        .stream()
        // A step that has run waits for its verdict in its treatment.
        .filter(repair -> repair.treatment() == null || repair.resultAt() == null)
        .forEach(repair -> underWay.put(repair.node(), repair));
    return sql.query(
        "SELECT name, last_heard_at, document FROM nodes ORDER BY name",
        row ->
            NodeState.restored(
                row.getString(1),
                Json.read(row.getString(3), NodeRecord.class),
                Instant.ofEpochMilli(row.getLong(2)),
                underWay.get(row.getString(1))));
  }

  @Override
  public List<Repair> repairsSince(Instant moment) {
    return sql.query(
        "SELECT document FROM repairs WHERE ordered_at > ? ORDER BY ordered_at",
        row -> Json.read(row.getString(1), Repair.class),
        moment.toEpochMilli());
  }

  @Override
  public Switch automation() {
    return sql
        .query(
            "SELECT document FROM controls WHERE name = 'automation'",
            row -> Json.read(row.getString(1), Switch.class))
        .stream()
        .findFirst()
        .orElse(Switch.RUNNING);
  }

  @Override
  public void commit(Batch batch) {
    write(() -> {
      for (String node : batch.removed) {
        sql.update("DELETE FROM nodes WHERE name = ?", node);
        sql.update("DELETE FROM captures WHERE node = ?", node);
      }
      batch.nodes.values().forEach(this::put);
      batch.lastHeard.forEach((node, at) ->
          sql.update("UPDATE nodes SET last_heard_at = ? WHERE name = ?", at.toEpochMilli(), node));
      batch.repairs.values().forEach(this::put);
      batch.history.forEach(this::add);
      batch.captures.values().forEach(this::add);
      if (batch.automation != null) {
        sql.update(
            "INSERT INTO controls (name, document) VALUES ('automation', ?) ON CONFLICT (name) DO"
                + " UPDATE SET document = excluded.document",
            Json.write(batch.automation));
      }
    });
  }

  private void put(NodeState node) {
    sql.update(
        """
        INSERT INTO nodes (name, last_heard_at, document) VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET last_heard_at = excluded.last_heard_at, document = excluded.document
        """,
        node.name(),
        node.lastHeard().toEpochMilli(),
        Json.write(node.stored()));
  }

  private void put(Repair repair) {
    sql.update(
        """
        INSERT INTO repairs (position, id, node, ordered_at, outcome, document)
        VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM repairs), ?, ?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, document = excluded.document
        """,
        repair.id(),
        repair.node(),
        repair.orderedAt().toEpochMilli(),
        repair.outcome() == null ? null : repair.outcome().word(),
        Json.write(repair));
  }

  private void add(HistoryEntry entry) {
    sql.update(
        """
        INSERT INTO history (position, node, happened_at, document)
        VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM history), ?, ?, ?)
        """,
        entry.node(),
        entry.at().toEpochMilli(),
        Json.write(entry));
    // A task of an array, or a part of a heterogeneous job, is also found by the whole job's id.
    entry.jobs().stream()
        .flatMap(job -> Stream.of(job, job.replaceFirst("^(\\d+)[_+].*", "$1")))
        .distinct()
        .forEach(job ->
            sql.update(
                "INSERT INTO job_history (job, position) VALUES (?, (SELECT MAX(position) FROM"
                    + " history))",
                job));
  }

  /** A node keeps only its latest whole capture, and the one that is coming in. */
  private void add(Batch.Capture capture) {
    AgentMessage.CapturePart part = capture.part();
    long takenAt = capture.takenAt().toEpochMilli();
    sql.update(
        "INSERT INTO captures (node, taken_at, part, parts, zip) VALUES (?, ?, ?, ?, ?) ON CONFLICT"
            + " DO NOTHING",
        capture.node(),
        takenAt,
        part.index(),
        part.parts(),
        part.zip());
    sql.update(
        "DELETE FROM captures WHERE node = ? AND taken_at < ? AND (SELECT COUNT(*) FROM captures"
            + " WHERE node = ? AND taken_at = ?) = ?",
        capture.node(),
        takenAt,
        capture.node(),
        takenAt,
        part.parts());
  }

  @Override
  public List<StoredToken> tokens() {
    return sql.query(
        "SELECT role, name, hash, created_at FROM tokens",
        row ->
            new StoredToken(
                Word.parse(Role.class, row.getString(1)),
                row.getString(2),
                row.getString(3),
                Instant.ofEpochMilli(row.getLong(4))));
  }

  @Override
  public void save(StoredToken token) {
    write(() ->
        sql.update(
            """
            INSERT INTO tokens (role, name, hash, created_at) VALUES (?, ?, ?, ?)
            ON CONFLICT (role, name) DO UPDATE SET hash = excluded.hash, created_at = excluded.created_at
            """,
            token.role().word(),
            token.name(),
            token.hash(),
            token.createdAt().toEpochMilli()));
  }

  @Override
  public void delete(StoredToken token) {
    write(() ->
        sql.update(
            "DELETE FROM tokens WHERE role = ? AND name = ?", token.role().word(), token.name()));
  }

  /** Every write carries the epoch, and fails if it is no longer the store's. */
  private void write(Runnable work) {
    sql.transaction(() -> {
      if (sql.update("UPDATE collector SET epoch = epoch WHERE epoch = ?", epoch) != 1) {
        throw deposed();
      }
      work.run();
    });
  }

  @Override
  public void close() {
    sql.close();
  }
}
