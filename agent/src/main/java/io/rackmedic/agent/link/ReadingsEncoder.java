package io.rackmedic.agent.link;

import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.AgentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends the list of series once, and after that only the values that have changed. */
final class ReadingsEncoder {
  private @Nullable List<Series> series;
  private double[] sent = new double[0];

  /** The same series must come in the same order. */
  Optional<AgentMessage.Readings> encode(Map<Series, Double> readings) {
    if (series == null || series.size() != readings.size()) {
      return Optional.of(everything(readings));
    }
    var changedIds = new ArrayList<Integer>();
    var changedValues = new ArrayList<Double>();
    int id = 0;
    for (Map.Entry<Series, Double> reading : readings.entrySet()) {
      if (!reading.getKey().equals(series.get(id))) {
        return Optional.of(everything(readings));
      }
      if (sent[id] != reading.getValue()) {
        sent[id] = reading.getValue();
        changedIds.add(id);
        changedValues.add(reading.getValue());
      }
      id++;
    }
    return changedIds.isEmpty()
        ? Optional.empty()
        : Optional.of(new AgentMessage.Readings(null, changedIds, changedValues));
  }

  private AgentMessage.Readings everything(Map<Series, Double> readings) {
    series = List.copyOf(readings.keySet());
    sent = readings.values().stream().mapToDouble(value -> value).toArray();
    return new AgentMessage.Readings(
        series, IntStream.range(0, series.size()).boxed().toList(), List.copyOf(readings.values()));
  }
}
