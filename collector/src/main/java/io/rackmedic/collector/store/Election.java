package io.rackmedic.collector.store;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Takes the lease when nobody renews it. Each collector times that on its own monotonic clock, so
 * no two clocks need agree. One thread uses it.
 */
public final class Election implements AutoCloseable {
  public static final Duration LAPSE = Duration.ofSeconds(7);
  private static final Duration DEADLINE = Duration.ofSeconds(3);

  private record Seen(long epoch, @Nullable String leader, long renewals) {}

  private final DataSource source;
  private final Sql sql;
  private final String name;
  private final Clock clock;
  private volatile @Nullable Seen seen;
  private Duration unchangedSince = Duration.ZERO;

  public Election(DataSource source, String name, Clock clock) {
    this.source = source;
    this.sql = new Sql(source, DEADLINE);
    this.name = name;
    this.clock = clock;
  }

  /** Who led at the last look. Any thread may ask. */
  public Optional<String> leader() {
    return Optional.ofNullable(seen).map(Seen::leader);
  }

  /** Call it again and again. It may throw {@link StoreException}. */
  public Optional<Lease> stand() {
    try {
      Seen latest =
          sql.query(
                  "SELECT epoch, leader, renewals FROM lease",
                  row -> new Seen(row.getLong(1), row.getString(2), row.getLong(3)))
              .getFirst();
      if (!latest.equals(seen)) {
        seen = latest;
        unchangedSince = clock.monotonic();
      }
      return latest.leader() == null
              || clock.monotonic().minus(unchangedSince).compareTo(LAPSE) >= 0
          ? take(latest)
          : Optional.empty();
    } catch (StoreException e) {
      // The leader could not renew either, and gets its full time once the database is back.
      seen = null;
      throw e;
    }
  }

  private Optional<Lease> take(Seen lapsed) {
    long epoch = Math.max(lapsed.epoch() + 1, SqlJournal.nextEpoch(sql, clock.now()));
    Duration askedAt = clock.monotonic();
    seen = null;
    return sql.update(
                "UPDATE lease SET epoch = ?, leader = ?, renewals = 0 WHERE epoch = ? AND renewals"
                    + " = ?",
                epoch,
                name,
                lapsed.epoch(),
                lapsed.renewals())
            == 1
        ? Optional.of(new Lease(new Sql(source, DEADLINE), epoch, askedAt, clock))
        : Optional.empty();
  }

  @Override
  public void close() {
    sql.close();
  }
}
