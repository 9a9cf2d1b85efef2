package io.rackmedic.agent.log;

import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One of the kernel's messages, or a report of several lines that has been put together.
 *
 * @param sequence the number of its last record
 * @param atMillis asked only if the time matters, because reading it from a saved line is slow
 * @param device what a report of several lines is about
 * @param modules those that its call trace passes through
 */
record LogLine(
    String text,
    long sequence,
    LongSupplier atMillis,
    @Nullable String device,
    Set<String> modules) {
  LogLine(String text, long sequence, LongSupplier atMillis) {
    this(text, sequence, atMillis, null, Set.of());
  }

  /** For a message whose place and time make no difference. */
  static LogLine of(String text) {
    return new LogLine(text, 0, () -> 0);
  }
}
