package io.rackmedic.agent.cable;

import org.jspecify.annotations.Nullable;

/**
 * What a tool says of one port at one moment.
 *
 * @param linkUp false only if the tool says that it is not
 * @param receive the light in dBm, as is {@code transmit}; copper has none
 * @param errors absent if the adapter does not count them
 */
public record LinkReading(
    boolean linkUp,
    @Nullable Cable cable,
    Level temperature,
    Level receive,
    Level transmit,
    @Nullable Errors errors) {
  /**
   * Totals since the counters were last cleared.
   *
   * @param effective errors that were left after error correction
   * @param raw errors before it, on all lanes
   * @param meanEffectiveRatio the bit error ratio after correction, over all of that time
   */
  public record Errors(
      double effective,
      @Nullable Double raw,
      @Nullable Double linkDowns,
      @Nullable Double meanEffectiveRatio) {}
}
