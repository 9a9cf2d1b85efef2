package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.report.Span;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The journal in SQL that both SQLite and PostgreSQL accept. */
public final class SqlJournal implements Journal, AutoCloseable {
  private final Sql sql;
  private final long epoch;
  private final @Nullable Lease lease;
  private @Nullable Supplier<ClockRecord> time;
  private long lastPosition;
  private boolean lastCommitInDoubt;

  /** Takes over a store that no other collector can be running on. */
  public SqlJournal(DataSource source, Instant now) {
    sql = new Sql(source);
    lease = null;
    epoch = nextEpoch(sql, now);
    fence();
  }

  /** Takes over a store that several share. */
  public SqlJournal(DataSource source, Lease lease) {
    sql = new Sql(source);
    this.lease = lease;
    epoch = lease.epoch();
    endStalledWriters();
    fence();
  }

  /** It follows the clock, so that it also rises past a restored backup. */
  static long nextEpoch(Sql sql, Instant now) {
    return Math.max(
        sql.query("SELECT epoch FROM collector", row -> row.getLong(1)).getFirst() + 1,
        now.getEpochSecond());
  }

  /** A leader that was paused or cut off in the middle of a write still has the row locked. */
  private void endStalledWriters() {
    try {
      if (sql.isPostgres()) {
        var _ =
            sql.query(
                """
                SELECT pg_terminate_backend(pid) FROM pg_locks
                WHERE relation = 'collector'::regclass AND mode = 'RowExclusiveLock'
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                  AND (SELECT epoch FROM lease) = ?
                """,
                row -> row.getBoolean(1),
                epoch);
      }
    } catch (StoreException e) {
      // Under another role we may not. The server's own deadline then ends it.
    }
  }

  private void fence() {
    if (sql.update("UPDATE collector SET epoch = ? WHERE epoch < ?", epoch, epoch) != 1) {
      sql.close();
      throw StoreException.deposed();
    }
    lastPosition = endOfHistory(sql);
  }

  /** The position of the last entry, or 0 if there is none. */
  static long endOfHistory(Sql sql) {
    return sql.query("SELECT COALESCE(MAX(position), 0) FROM history", row -> row.getLong(1))
        .getFirst();
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void requireLease() {
    if (lease != null) {
      lease.require();
    }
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
            NodeDocuments.read(
                row.getString(1),
                row.getString(3),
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
  public <D> List<D> openOperations(OperationTable.Kind<?, D> kind) {
    return new OperationTable(sql).open(kind);
  }

  @Override
  public List<Span> openSpans() {
    return new SpanTable(sql).open();
  }

  @Override
  public AutomationSwitch automation() {
    return Controls.find(sql, Controls.AUTOMATION, AutomationSwitch.class)
        .orElse(AutomationSwitch.RUNNING);
  }

  @Override
  public Optional<ClockRecord> clock() {
    return Controls.find(sql, Controls.CLOCK, ClockRecord.class);
  }

  @Override
  public void saveWithEachCommit(Supplier<ClockRecord> time) {
    this.time = time;
  }

  @Override
  public void commit(Batch batch) {
    boolean mayBeThere = lastCommitInDoubt;
    lastCommitInDoubt = true;
    write(() -> {
      if (mayBeThere) {
        // The database may have committed, and only its answer been lost.
        sql.update("DELETE FROM job_history WHERE position > ?", lastPosition);
        sql.update("DELETE FROM history WHERE position > ?", lastPosition);
      }
      for (String node : batch.removed) {
        sql.update("DELETE FROM nodes WHERE name = ?", node);
        sql.update("DELETE FROM captures WHERE node = ?", node);
      }
      put(batch.nodes.values());
      sql.updateAll(
          "UPDATE nodes SET last_heard_at = ? WHERE name = ?",
          batch.lastHeard.entrySet().stream()
              .map(heard -> List.of(heard.getValue().toEpochMilli(), heard.getKey())));
      batch.repairs.values().forEach(this::put);
      add(batch.history);
      batch.captures.values().forEach(this::add);
      batch.operations.values().forEach(new OperationTable(sql)::put);
      new SpanTable(sql).put(batch.spans.values());
      batch.told.forEach(
          (receiver, position) -> Controls.put(sql, Controls.TOLD + receiver, position.toString()));
      record(batch.recording);
      if (batch.automation != null) {
        Controls.put(sql, Controls.AUTOMATION, Json.write(batch.automation));
      }
      if (time != null) {
        Controls.put(sql, Controls.CLOCK, Json.write(time.get()));
      }
    });
    lastCommitInDoubt = false;
    lastPosition += batch.history.size();
  }

  /** No decision rests on them, so they have a transaction of their own. */
  public void saveJobRuns(List<JobRun> runs) {
    write(() -> new JobRunTable(sql).save(runs));
  }

  /** Deletes some of what is older, and returns whether there may be more. */
  public boolean prune(Instant before, Instant now) {
    var pruning = new Pruning(sql, before.toEpochMilli(), now.toEpochMilli());
    if (!pruning.isDue()) {
      return false;
    }
    write(pruning::deleteSome);
    return true;
  }

  /**
   * Deletes some of the recording that no replay from that moment on needs, and returns whether
   * there may be more.
   */
  public boolean pruneRecording(Instant before) {
    Optional<Runnable> deletion =
        RecordingPruning.before(sql, before)
            .flatMap(pruning -> pruning.due().map(kind -> () -> pruning.deleteSome(kind)));
    deletion.ifPresent(this::write);
    return deletion.isPresent();
  }

  /** A part may be there already, from a commit whose answer was lost. */
  private void record(List<RecordingPart> parts) {
    sql.updateAll(
        "INSERT INTO recording (kind, epoch, segment, part, parts, recorded_at, content) VALUES (?,"
            + " ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        parts.stream()
            .map(part ->
                List.of(
                    part.kind().word(),
                    epoch,
                    part.segment(),
                    part.part(),
                    part.parts(),
                    part.at().toEpochMilli(),
                    part.content())));
  }

  private void put(Collection<NodeState> nodes) {
    sql.updateAll(
        """
        INSERT INTO nodes (name, last_heard_at, document) VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET last_heard_at = excluded.last_heard_at, document = excluded.document
        """,
        nodes.stream()
            .map(node ->
                List.of(
                    node.name(),
                    node.lastHeard().toEpochMilli(),
                    Json.write(NodeDocuments.of(node)))));
  }

  private void put(Repair repair) {
    sql.update(
        """
        INSERT INTO repairs (position, id, node, ordered_at, outcome, document)
        VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM repairs), ?, ?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE
        SET ordered_at = excluded.ordered_at, outcome = excluded.outcome, document = excluded.document
        """,
        repair.id(),
        repair.node(),
        repair.orderedAt().toEpochMilli(),
        repair.outcome() == null ? null : repair.outcome().word(),
        Json.write(repair));
  }

  private void add(List<HistoryEntry> entries) {
    sql.updateAll(
        "INSERT INTO history (position, node, happened_at, document) VALUES (?, ?, ?, ?)",
        IntStream.range(0, entries.size())
            .mapToObj(i ->
                List.of(
                    lastPosition + 1 + i,
                    entries.get(i).node(),
                    entries.get(i).at().toEpochMilli(),
                    Json.write(entries.get(i)))));
    sql.updateAll(
        "INSERT INTO job_history (job, position) VALUES (?, ?) ON CONFLICT DO NOTHING",
        IntStream.range(0, entries.size())
            .boxed()
            .flatMap(i -> jobsOf(entries.get(i)).map(job -> List.of(job, lastPosition + 1 + i))));
  }

  /** A task of an array, or a part of a heterogeneous job, is also found by the whole job's id. */
  private static Stream<String> jobsOf(HistoryEntry entry) {
    return entry.jobs().stream()
        .flatMap(job -> Stream.of(job, JobRunTable.wholeOf(job)))
        .distinct();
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
        """
        DELETE FROM captures WHERE node = ? AND taken_at IN (
          SELECT taken_at FROM captures WHERE node = ? AND taken_at < ? GROUP BY taken_at HAVING COUNT(*) < MAX(parts))
        """,
        capture.node(),
        capture.node(),
        takenAt);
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
    return tokens(sql);
  }

  static List<StoredToken> tokens(Sql sql) {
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
    requireLease();
    sql.transaction(() -> {
      if (sql.update("UPDATE collector SET epoch = epoch WHERE epoch = ?", epoch) != 1) {
        throw StoreException.deposed();
      }
      work.run();
    });
  }

  @Override
  public void close() {
    sql.close();
  }
}
