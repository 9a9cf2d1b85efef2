package io.rackmedic.collector.store;

import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The runs of jobs, as the scheduler has told of them. */
public final class JobRunTable {
  private static final Sql.Row<JobRun> RUN = row -> Json.read(row.getString(1), JobRun.class);

  private final Sql sql;

  JobRunTable(Sql sql) {
    this.sql = sql;
  }

  /** For a task of an array or a part of a heterogeneous job, the whole job's id. */
  static String wholeOf(String id) {
    return id.replaceFirst("^(\\d+)[_+].*", "$1");
  }

  void save(List<JobRun> runs) {
    sql.updateAll(
"""
INSERT INTO job_runs (id, started_at, number, whole, ended_at, document) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (id, started_at) DO UPDATE SET ended_at = excluded.ended_at, document = excluded.document
""",
        runs.stream().map(JobRunTable::row));
  }

  private static List<@Nullable Object> row(JobRun run) {
    String whole = wholeOf(run.id());
    Instant end = run.endedAt();
    return Arrays.<@Nullable Object>asList(
        run.id(),
        run.startedAt().toEpochMilli(),
        run.number(),
        whole.equals(run.id()) ? null : whole,
        end == null ? null : end.toEpochMilli(),
        Json.write(run));
  }

  /** The latest first. */
  public List<JobRun> of(String id, int limit) {
    return sql.query(
        "SELECT document FROM job_runs WHERE id = ? OR number = ? OR whole = ? ORDER BY started_at"
            + " DESC LIMIT ?",
        RUN,
        id,
        id,
        id,
        limit);
  }

  public List<JobRun> unfinished() {
    return sql.query("SELECT document FROM job_runs WHERE ended_at IS NULL", RUN);
  }

  /** The latest first. They are never all in memory. */
  public void forEachEndedSince(Instant moment, int limit, Consumer<JobRun> each) {
    sql.transaction(() ->
        sql.scan(
            "SELECT document FROM job_runs WHERE ended_at >= ? ORDER BY ended_at DESC LIMIT ?",
            RUN,
            each,
            moment.toEpochMilli(),
            limit));
  }
}
