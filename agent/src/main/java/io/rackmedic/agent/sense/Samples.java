package io.rackmedic.agent.sense;

import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.Protocol;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the present value of each series, in the catalogue's base units. */
public final class Samples {
  private final Map<Series, Double> values = new LinkedHashMap<>();

  public void put(Metric metric, double value, @Nullable String... labels) {
    if (Double.isFinite(value) && values.size() < Protocol.MAX_SERIES) {
      values.put(metric.series(labels), value);
    }
  }

  public void putFlag(Metric metric, boolean value, @Nullable String... labels) {
    put(metric, value ? 1 : 0, labels);
  }

  public Map<Series, Double> values() {
    return Collections.unmodifiableMap(values);
  }
}
