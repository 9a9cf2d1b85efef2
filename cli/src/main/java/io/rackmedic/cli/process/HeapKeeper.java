package io.rackmedic.cli.process;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps the heap near the size of its live data. Left alone, the JVM's serial collector clears no
 * old garbage until the heap is at its cap, by default a quarter of the machine's memory.
 */
public final class HeapKeeper {
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
  private static final double MOST_GROWTH = 1.1;

  /** So that pauses take 2% of the time at most, even while live data grows. */
  private static final int REST_IN_PAUSES = 50;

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
      restsUntil = ended.plus(ended.minus(begun).multipliedBy(REST_IN_PAUSES));
    }
  }
}
