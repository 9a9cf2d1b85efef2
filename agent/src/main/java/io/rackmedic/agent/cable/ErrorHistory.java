package io.rackmedic.agent.cable;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The bit error ratios after correction between a port's latest readings. A total is a mean since
 * the counters were cleared, which hides a link that has just gone bad and blames one that was
 * mended long ago.
 *
 * @param ratios oldest first. They age only as others come, so a reboot or a hold ends nothing.
 */
record ErrorHistory(@Nullable Sample last, List<Double> ratios) {
  static final ErrorHistory NONE = new ErrorHistory(null, List.of());

  private static final int KEPT = 4;
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(30);

  /** On a slow link a handful of errors would pass the limit. */
  private static final int FEWEST_ERRORS = 10;

  /**
   * The counters at a moment in the node's time since boot.
   *
   * @param series the boot and the tool. Samples of two series cannot be compared.
   */
  record Sample(String series, long atMillis, double errors, @Nullable Double linkDowns) {}

  /** Errors around a link that went down, or counters that were reset, give no ratio. */
  ErrorHistory with(Sample next, double bitsPerSecond) {
    if (last == null
        || !last.series().equals(next.series())
        || !Objects.equals(last.linkDowns(), next.linkDowns())
        || next.errors() < last.errors()) {
      return new ErrorHistory(next, ratios);
    }
    long millis = next.atMillis() - last.atMillis();
    if (millis < SHORTEST_INTERVAL.toMillis()) {
      return this;
    }
    double rise = next.errors() - last.errors();
    double ratio = rise < FEWEST_ERRORS ? 0 : rise / (bitsPerSecond * millis / 1000);
    return new ErrorHistory(
        next,
        Stream.concat(ratios.stream(), Stream.of(ratio))
            .skip(Math.max(0, ratios.size() + 1 - KEPT))
            .toList());
  }

  /** So that what happens until the next reading does not count. */
  ErrorHistory interrupted() {
    return new ErrorHistory(null, ratios);
  }
}
