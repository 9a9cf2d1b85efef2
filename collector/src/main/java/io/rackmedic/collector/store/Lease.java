package io.rackmedic.collector.store;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** The right to lead, for as long as it is renewed. Any thread may use it. */
public final class Lease {
  /** Well short of {@link Election#LAPSE}, so that a leader stops before another can start. */
  static final Duration LASTS = Duration.ofSeconds(5);

  private final Sql sql;
  private final long epoch;
  private final Clock clock;
  private volatile Duration renewedAt;
  private volatile boolean lost;
  private volatile BooleanSupplier hung = () -> false;

  Lease(Sql sql, long epoch, Duration takenAt, Clock clock) {
    this.sql = sql;
    this.epoch = epoch;
    this.renewedAt = takenAt;
    this.clock = clock;
  }

  public long epoch() {
    return epoch;
  }

  /** By the last renewal. It does not block. */
  public boolean isHeld() {
    return !lost && clock.monotonic().minus(renewedAt).compareTo(LASTS) < 0;
  }

  /** For good. One that has only run out can be renewed until another collector takes it. */
  public boolean isLost() {
    return lost;
  }

  /** Meanwhile nobody can renew it, and a try only finds out whether it has been taken. */
  public void letLapseWhile(BooleanSupplier holderHangs) {
    hung = holderHangs;
  }

  /** Asks the database, and throws {@link StoreException} unless the lease is held on return. */
  public synchronized void renew() {
    Duration askedAt = clock.monotonic();
    if (hung.getAsBoolean()) {
      lost = lost || sql.query("SELECT 1 FROM lease WHERE epoch = ?", _ -> true, epoch).isEmpty();
      throw lost ? StoreException.deposed() : new StoreException("this collector hangs", null);
    }
    if (lost
        || sql.update("UPDATE lease SET renewals = renewals + 1 WHERE epoch = ?", epoch) != 1) {
      lost = true;
    } else {
      renewedAt = askedAt;
    }
    require();
  }

  void require() {
    if (!isHeld()) {
      throw lost
          ? StoreException.deposed()
          : new StoreException(
              "the lease has not been renewed for " + Durations.format(LASTS), null);
    }
  }

  /** Lets a standby take over at once. */
  public synchronized void release() {
    lost = true;
    try {
      sql.update("UPDATE lease SET leader = NULL WHERE epoch = ?", epoch);
    } catch (StoreException e) {
      // Then it lapses.
    }
    sql.close();
  }
}
