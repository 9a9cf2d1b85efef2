package io.rackmedic.cli.client;

import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import java.util.function.Supplier;

/** How often a command asks after work that it follows, and how many failures in a row it bears. */
record Polling(Duration interval, int maxFailures) {
  /** Waits, and then asks until the collector answers. */
  <T> T next(Supplier<T> question) throws InterruptedException {
    for (int failures = 0; ; failures++) {
      Thread.sleep(interval);
      try {
        return question.get();
      } catch (UnavailableException e) {
        if (failures == maxFailures) {
          throw e;
        }
      }
    }
  }
}
