package io.rackmedic.cli.output;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * One line on a terminal that says what long work is at, and is gone when the work is. Elsewhere it
 * is silent.
 */
public final class Progress implements AutoCloseable {
  private static final Duration INITIAL_DELAY = Duration.ofSeconds(2);
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintWriter err;
  private final Duration startedAt = Clock.SYSTEM.monotonic();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("progress"));
  private boolean shown;

  public Progress(PrintWriter err, Supplier<String> state) {
    this.err = err;
    if (Output.isScreen()) {
      var _ =
          timer.scheduleAtFixedRate(
              () -> show(state.get()), INITIAL_DELAY.toSeconds(), 1, TimeUnit.SECONDS);
    }
  }

  private synchronized void show(String state) {
    if (!timer.isShutdown()) {
      shown = true;
      err.print(
          CLEAR_LINE
              + Texts.clip(
                  "["
                      + Durations.format(Clock.SYSTEM.monotonic().minus(startedAt))
                      + "] "
                      + Texts.printable(state),
                  79));
      err.flush();
    }
  }

  @Override
  public synchronized void close() {
    timer.shutdown();
    err.print(shown ? CLEAR_LINE : "");
    err.flush();
  }
}
