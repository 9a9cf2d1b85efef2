package io.rackmedic.collector.run;

import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The threads on which a leader talks to BMCs. None starts before it is needed. */
final class BmcWorkers implements AutoCloseable {
  private static final int CHECKS_AT_ONCE = 8;
  private static final int SWITCHES_AT_ONCE = 32;

  /** Enough for a power cycle that is under way to end, on a BMC that is not slow. */
  private static final Duration WAIT_AT_CLOSE = Duration.ofSeconds(20);

  private final ScheduledThreadPoolExecutor checks = pool("bmc-check", CHECKS_AT_ONCE);
  private final ScheduledThreadPoolExecutor switches = pool("bmc-switch", SWITCHES_AT_ONCE);
  private final AtomicInteger unfinished = new AtomicInteger();

  private static ScheduledThreadPoolExecutor pool(String name, int threads) {
    var pool = new ScheduledThreadPoolExecutor(threads, Daemons.named(name));
    pool.setKeepAliveTime(1, TimeUnit.MINUTES);
    pool.allowCoreThreadTimeOut(true);
    pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    return pool;
  }

  /** The lease is null on SQLite, where there is no other collector. */
  PowerControl control(Map<String, BmcLogin> logins, @Nullable Lease lease) {
    return new PowerControl(
        node -> {
          BmcLogin login = logins.get(node);
          if (login == null) {
            throw new BadInputException("the collector's setting 'bmcs' has no BMC for it");
          }
          return login.open();
        },
        () -> lease == null ? PowerControl.Standing.LEADS : standing(lease),
        (delay, work) -> {
          var _ = checks.schedule(work, delay.toMillis(), TimeUnit.MILLISECONDS);
        },
        this::switchAfter);
  }

  private static PowerControl.Standing standing(Lease lease) {
    try {
      lease.renew();
      return PowerControl.Standing.LEADS;
    } catch (StoreException e) {
      return lease.isLost() ? PowerControl.Standing.REPLACED : PowerControl.Standing.UNKNOWN;
    }
  }

  private void switchAfter(Duration delay, Runnable work) {
    unfinished.incrementAndGet();
    Runnable counted =
        () -> {
          try {
            work.run();
          } finally {
            unfinished.decrementAndGet();
          }
        };
    var _ = switches.schedule(counted, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Call it once the fleet has cancelled its jobs. One that has switched its node off goes on for
   * as long as the process lives, and the threads then end by themselves.
   */
  @Override
  public void close() {
    checks.shutdownNow();
    Duration end = Clock.SYSTEM.monotonic().plus(WAIT_AT_CLOSE);
    while (unfinished.get() > 0 && Clock.SYSTEM.monotonic().compareTo(end) < 0) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }
}
