package io.rackmedic.collector.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/** Reads the recording in short queries, so that it holds up no writer. One thread uses it. */
public final class RecordingReader implements AutoCloseable {
  private static final int FIRST_VERSION = 5;
  private static final int PARTS_AT_ONCE = 200;

  /**
   * A snapshot and the entries that follow it.
   *
   * @param isWhole false if the collector ended before it had written all of the snapshot
   */
  public record Segment(long epoch, int number, Instant takenAt, int parts, boolean isWhole) {}

  private final Sql sql;

  public RecordingReader(DataSource source) {
    this.sql = new Sql(source);
  }

  /** Oldest first. A database of a release that recorded nothing has none. */
  public List<Segment> segments() {
    if (Schema.versionOf(sql) < FIRST_VERSION) {
      return List.of();
    }
    return sql.query(
        "SELECT epoch, segment, MIN(recorded_at), MAX(parts), COUNT(*) FROM recording WHERE kind ="
            + " 'snapshot' GROUP BY epoch, segment ORDER BY epoch, segment",
        row ->
            new Segment(
                row.getLong(1),
                row.getInt(2),
                Instant.ofEpochMilli(row.getLong(3)),
                row.getInt(4),
                row.getInt(4) == row.getInt(5)));
  }

  /** They are stored with the first segment that has them. */
  public Optional<byte[]> settings(Segment segment) {
    return sql.first(
        "SELECT content FROM recording WHERE kind = 'settings' AND epoch = ? AND segment <= ?"
            + " ORDER BY segment DESC LIMIT 1",
        row -> row.getBytes(1),
        segment.epoch(),
        segment.number());
  }

  /** Empty if it has been pruned meanwhile. */
  public Optional<byte[]> snapshot(Segment segment, int part) {

    return sql.first(
        "SELECT content FROM recording WHERE kind = ? AND epoch = ? AND segment = ? AND part ="
            + " ?",
        row -> row.getBytes(1),
        RecordingPart.Kind.SNAPSHOT.word(),
        segment.epoch(),
        segment.number(),
        part);
  }

  /** Some of a segment's entries, from that part on and with none left out. Empty at their end. */
  public List<RecordingPart> entries(Segment segment, int firstPart) {
    List<RecordingPart> parts =
        sql.query(
            "SELECT part, recorded_at, content FROM recording WHERE kind = 'entries' AND epoch = ?"
                + " AND segment = ? AND part >= ? ORDER BY part LIMIT ?",
            row ->
                new RecordingPart(
                    RecordingPart.Kind.ENTRIES,
                    segment.number(),
                    row.getInt(1),
                    0,
                    Instant.ofEpochMilli(row.getLong(2)),
                    row.getBytes(3)),
            segment.epoch(),
            segment.number(),
            firstPart,
            PARTS_AT_ONCE);
    if (!parts.isEmpty() && parts.getLast().part() != firstPart + parts.size() - 1) {
      throw new StoreException(
          "a part of the recording is missing, or was pruned during the replay", null);
    }
    return parts;
  }

  @Override
  public void close() {
    sql.close();
  }
}
