package io.rackmedic.core.time;

import java.time.Duration;
import java.time.Instant;

/** Wall time for what is stored or shown, and monotonic time for deadlines. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public Instant now() {
          return Instant.ofEpochMilli(System.currentTimeMillis());
        }

        @Override
        public Duration monotonic() {
          return Duration.ofNanos(System.nanoTime());
        }
      };

  Instant now();

  /** Time since an arbitrary origin. Only differences mean anything. */
  Duration monotonic();
}
