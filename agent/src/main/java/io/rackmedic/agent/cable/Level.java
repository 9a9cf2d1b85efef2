package io.rackmedic.agent.cable;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a module measures, with its own alarm limits.
 *
 * @param values one for each lane, or one for the module
 * @param limits absent if the module gives none that make sense
 */
public record Level(List<Double> values, @Nullable Limits limits) {
  /** The least that a module can measure, in dBm. */
  static final double NO_LIGHT = -40;

  static final Level NONE = new Level(List.of(), null);

  private static final int MAX_LANES = 16;

  /** The range outside which the module raises its alarm. */
  public record Limits(double low, double high) {}

  static Level of(List<Double> values, @Nullable Double low, @Nullable Double high) {
    return new Level(
        values.stream().limit(MAX_LANES).toList(),
        low != null && high != null && low < high ? new Limits(low, high) : null);
  }
}
