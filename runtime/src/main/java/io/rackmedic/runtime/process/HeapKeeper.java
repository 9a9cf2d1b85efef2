package io.rackmedic.runtime.process;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.logging.Logger;

/**
 * Keeps the heap near the size of its live data. Left alone, the JVM's serial collector clears no
 * old garbage until the heap is at its cap, by default a quarter of the machine's memory.
 */
public final class HeapKeeper {
  private static final Logger LOG = Logger.getLogger(HeapKeeper.class.getName());
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
  private static final double MOST_GROWTH = 1.1;

  /** So that pauses take little of the time, even while live data grows. */
  private static final int REST_IN_PAUSES = 50;

  /** A process that was frozen during a collection must not rest for hours. */
  private static final Duration LONGEST_REST = Duration.ofMinutes(10);

  /** Close to what costs a leading collector its lease. */
  private static final Duration LONG_PAUSE = Duration.ofSeconds(3);

  private final LongSupplier heapBytes;
  private final Runnable fullCollection;
  private final Clock clock;
  private long settledBytes;
  private Duration restsUntil;

  HeapKeeper(LongSupplier heapBytes, Runnable fullCollection, Clock clock) {
    this.heapBytes = heapBytes;
    this.fullCollection = fullCollection;
    this.clock = clock;
    this.settledBytes = heapBytes.getAsLong();
    this.restsUntil = clock.monotonic();
  }

  /** For this process, until it ends. */
  public static void start() {
    var keeper = new HeapKeeper(Runtime.getRuntime()::totalMemory, System::gc, Clock.SYSTEM);
    Daemons.named("heap").newThread(keeper::keepLooking).start();
  }

  private void keepLooking() {
    try {
      while (true) {
        Thread.sleep(LOOK_EVERY);
        look();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void look() {
    long bytes = heapBytes.getAsLong();
    settledBytes = Math.min(settledBytes, bytes);
    Duration begun = clock.monotonic();
    if (bytes > settledBytes * MOST_GROWTH && begun.compareTo(restsUntil) >= 0) {
      fullCollection.run();
      settledBytes = heapBytes.getAsLong();
      Duration ended = clock.monotonic();
      Duration pause = ended.minus(begun);
      Duration rest = pause.multipliedBy(REST_IN_PAUSES);
      restsUntil = ended.plus(rest.compareTo(LONGEST_REST) < 0 ? rest : LONGEST_REST);
      if (pause.compareTo(LONG_PAUSE) >= 0) {
        LOG.warning(
            "Collecting garbage paused this process for "
                + Durations.format(pause)
                + ". It has too little CPU or memory for its work.");
      }
    }
  }
}
