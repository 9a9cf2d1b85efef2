package io.rackmedic.agent.sense;

import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** How many of some error in an hour are a fault, unless the site says otherwise. */
public enum Threshold implements Word {
  CORRECTED_ECC(1000),
  CORRECTED_MEMORY_ERRORS(100),
  PCIE_REPLAYS(1000),
  NVLINK_REPLAYS(10_000),
  NVLINK_RECOVERIES(10),
  NVLINK_CRC_ERRORS(100_000),
  SYMBOL_ERRORS(120),
  LINK_RECOVERIES(30),
  RECEIVE_ERRORS(600),
  LINK_INTEGRITY_ERRORS(3),
  BUFFER_OVERRUNS(3);

  public static final Duration WINDOW = Duration.ofHours(1);

  private final int defaults;

  Threshold(int defaults) {
    this.defaults = defaults;
  }

  /** Says how many there were, if that is too many. */
  public Optional<String> exceededBy(long lastHour, Map<Threshold, Integer> site) {
    int limit = site.getOrDefault(this, defaults);
    return lastHour >= limit
        ? Optional.of(
            word() + " rose by " + lastHour + " in the last hour (threshold " + limit + ")")
        : Optional.empty();
  }
}
