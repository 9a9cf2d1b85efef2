package io.rackmedic.collector.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Deletes a little of the recording that is not needed to replay from a moment on: all before the
 * last snapshot that is older than it.
 */
record RecordingPruning(Sql sql, long epoch, int segment) {
  /** Snapshots go first, so that no replay starts on a segment that is half gone. */
  private static final List<RecordingPart.Kind> IN_ORDER =
      List.of(RecordingPart.Kind.SNAPSHOT, RecordingPart.Kind.ENTRIES, RecordingPart.Kind.SETTINGS);

  private static final String OLD =
      "SELECT kind, epoch, segment, part FROM recording WHERE kind = ? AND (epoch, segment) < (?,"
          + " ?) ORDER BY epoch, segment, part LIMIT 100";

  static Optional<RecordingPruning> before(Sql sql, Instant moment) {
    return sql.first(
        "SELECT epoch, segment FROM recording WHERE kind = 'snapshot' AND part = 0 AND"
            + " recorded_at < ? ORDER BY epoch DESC, segment DESC LIMIT 1",
        row -> new RecordingPruning(sql, row.getLong(1), row.getInt(2)),
        moment.toEpochMilli());
  }

  Optional<RecordingPart.Kind> due() {
    return IN_ORDER.stream()
        .filter(kind -> !sql.query(OLD, _ -> true, kind.word(), epoch, firstKept(kind)).isEmpty())
        .findFirst();
  }

  void deleteSome(RecordingPart.Kind kind) {
    sql.update(
        "DELETE FROM recording WHERE (kind, epoch, segment, part) IN (" + OLD + ")",
        kind.word(),
        epoch,
        firstKept(kind));
  }

  private int firstKept(RecordingPart.Kind kind) {
    return kind == RecordingPart.Kind.SETTINGS ? 0 : segment;
  }
}
