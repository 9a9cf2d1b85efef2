package io.rackmedic.collector.replay;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** The replays of a running collector: one at a time, and each with a deadline. */
public final class ReplayService implements AutoCloseable {
  /** The command waits a little longer, so that it hears why. */
  public static final Duration DEADLINE = Duration.ofMinutes(5);

  private final DataSource database;
  private final Supplier<FleetConfig> own;
  private final Function<PolicySettings, FleetConfig> reader;
  private final Executor thread;
  private final Clock clock;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile boolean closed;

  /**
   * A service with nothing running.
   *
   * @param own the collector's settings
   * @param reader of the settings in a request
   * @param thread on which nothing else runs
   */
  public ReplayService(
      DataSource database,
      Supplier<FleetConfig> own,
      Function<PolicySettings, FleetConfig> reader,
      Executor thread,
      Clock clock) {
    this.database = database;
    this.own = own;
    this.reader = reader;
    this.thread = thread;
    this.clock = clock;
  }

  /**
   * Does not block. The answer comes on the service's thread.
   *
   * @param request is read there, since it may be megabytes long
   * @param abandoned whether whoever asked has gone
   */
  public CompletableFuture<ReplayReport> start(
      Supplier<ReplayRequest> request, BooleanSupplier abandoned) {
    if (!running.compareAndSet(false, true)) {
      return CompletableFuture.failedFuture(
          new UnavailableException(
              "Another replay is running, and the collector runs one at a time. Try again shortly.",
              null));
    }
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return replay(request.get(), abandoned);
          } finally {
            running.set(false);
          }
        },
        thread);
  }

  private ReplayReport replay(ReplayRequest request, BooleanSupplier abandoned) {
    ReplayScope scope = ReplayScope.of(request, clock.now());
    FleetConfig rules = request.with() == null ? own.get() : reader.apply(request.with());
    Duration endsAt = clock.monotonic().plus(DEADLINE);
    try (var recording = new Recording(database)) {
      return Replay.run(
          recording,
          scope,
          rules,
          () -> {
            if (closed || abandoned.getAsBoolean()) {
              throw new UnavailableException(
                  "The replay was stopped, because the collector no longer leads or is stopping.",
                  null);
            }
            if (clock.monotonic().compareTo(endsAt) > 0) {
              throw new UnavailableException(
                  "The replay was stopped after "
                      + Durations.format(DEADLINE)
                      + ". Ask for a shorter range, or replay a backup with --backup, which has no"
                      + " deadline.",
                  null);
            }
          });
    }
  }

  /** Ends the replay that is running. */
  @Override
  public void close() {
    closed = true;
  }
}
