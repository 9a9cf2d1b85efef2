package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.NodeRecord;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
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
    sql.query(
            "SELECT document FROM repairs WHERE outcome IS NULL",
            row -> Json.read(row.getString(1), Repair.class))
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
  public List<Instant> ordersSince(Instant moment) {
    return sql.query(
        "SELECT ordered_at FROM repairs WHERE ordered_at > ? ORDER BY ordered_at",
        row -> Instant.ofEpochMilli(row.getLong(1)),
        moment.toEpochMilli());
  }

  @Override
  public void commit(Batch batch) {
    write(() -> {
      batch
          .nodes
          .values()
          .forEach(node ->
              sql.update(
                  """
                  INSERT INTO nodes (name, last_heard_at, document) VALUES (?, ?, ?)
                  ON CONFLICT (name) DO UPDATE SET last_heard_at = excluded.last_heard_at, document = excluded.document
                  """,
                  node.name(),
                  node.lastHeard().toEpochMilli(),
                  Json.write(node.stored())));
      batch.lastHeard.forEach((node, at) ->
          sql.update("UPDATE nodes SET last_heard_at = ? WHERE name = ?", at.toEpochMilli(), node));
      batch
          .repairs
          .values()
          .forEach(repair ->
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
                  Json.write(repair)));
      batch.history.forEach(entry ->
          sql.update(
              """
              INSERT INTO history (position, node, happened_at, document)
              VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM history), ?, ?, ?)
              """,
              entry.node(),
              entry.at().toEpochMilli(),
              Json.write(entry)));
    });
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
