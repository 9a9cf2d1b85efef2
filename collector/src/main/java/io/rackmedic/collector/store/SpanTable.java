package io.rackmedic.collector.store;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.report.Span;
import io.rackmedic.collector.report.Tally;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The spans from which reports are made. */
public final class SpanTable {
  private static final String SELECT =
      "SELECT node, began_at, ended_at, gpus, cause, phase, part, failed_at, by_person, jobs FROM"
          + " spans ";
  private static final Map<String, FleetReport.Phase> PHASES =
      Stream.of(FleetReport.Phase.values()).collect(Collectors.toMap(Word::word, phase -> phase));

  private final Sql sql;

  SpanTable(Sql sql) {
    this.sql = sql;
  }

  void put(Collection<Span> spans) {
    sql.updateAll(
        """
        INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (node, began_at) DO UPDATE
        SET ended_at = excluded.ended_at, gpus = excluded.gpus, cause = excluded.cause, phase = excluded.phase,
          part = excluded.part, failed_at = excluded.failed_at, by_person = excluded.by_person, jobs = excluded.jobs
        """,
        spans.stream().map(SpanTable::values));
  }

  private static List<@Nullable Object> values(Span span) {
    Optional<Span.Outage> outage = Optional.ofNullable(span.outage());
    return Stream.of(
            Optional.of(span.node()),
            Optional.of(span.beganAt().toEpochMilli()),
            Optional.ofNullable(span.endedAt()).map(Instant::toEpochMilli),
            Optional.of(span.gpus()),
            outage.map(Span.Outage::cause),
            outage.map(it -> it.phase().word()),
            outage.map(Span.Outage::part),
            outage.map(Span.Outage::failedAt).map(Instant::toEpochMilli),
            outage.map(it -> it.byPerson() ? 1 : 0),
            outage.map(it -> String.join(" ", it.jobs())))
        .<@Nullable Object>map(value -> value.orElse(null))
        .toList();
  }

  List<Span> open() {
    return sql.query(SELECT + "WHERE ended_at IS NULL", SpanTable::read);
  }

  public FleetReport report(Instant since, Instant until) {
    var tally = new Tally(since, until);
    sql.transaction(() ->
        sql.scan(
            SELECT + "WHERE began_at < ? AND COALESCE(ended_at, ?) >= ? ORDER BY node, began_at",
            SpanTable::read,
            tally,
            until.toEpochMilli(),
            Long.MAX_VALUE,
            since.toEpochMilli()));
    return tally.report();
  }

  private static Span read(ResultSet row) throws SQLException {
    String cause = row.getString(5);
    return new Span(
        row.getString(1),
        Instant.ofEpochMilli(row.getLong(2)),
        moment(row, 3),
        row.getInt(4),
        cause == null
            ? null
            : new Span.Outage(
                cause,
                requireNonNull(PHASES.get(row.getString(6))),
                row.getString(7),
                moment(row, 8),
                row.getInt(9) == 1,
                Texts.words(row.getString(10))));
  }

  private static @Nullable Instant moment(ResultSet row, int column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? null : Instant.ofEpochMilli(millis);
  }
}
