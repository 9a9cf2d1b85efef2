package io.rackmedic.agent.link;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.AgentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends the list of series once, and after that only the values that have changed. */
final class ReadingsEncoder {
  private @Nullable Map<Series, Integer> ids;
  private double[] sent = new double[0];

  Optional<AgentMessage.Readings> encode(Map<Series, Double> readings) {
    if (ids == null || !ids.keySet().equals(readings.keySet())) {
      return Optional.of(everything(readings));
    }
    var changedIds = new ArrayList<Integer>();
    var changedValues = new ArrayList<Double>();
    for (Map.Entry<Series, Double> reading : readings.entrySet()) {
      int id = requireNonNull(ids.get(reading.getKey()));
      if (sent[id] != reading.getValue()) {
        sent[id] = reading.getValue();
        changedIds.add(id);
        changedValues.add(reading.getValue());
      }
    }
    return changedIds.isEmpty()
        ? Optional.empty()
        : Optional.of(new AgentMessage.Readings(null, changedIds, changedValues));
  }

  private AgentMessage.Readings everything(Map<Series, Double> readings) {
    List<Series> series = List.copyOf(readings.keySet());
    List<Integer> positions = IntStream.range(0, series.size()).boxed().toList();
    ids = positions.stream().collect(Collectors.toMap(series::get, id -> id));
    sent = readings.values().stream().mapToDouble(value -> value).toArray();
    return new AgentMessage.Readings(series, positions, List.copyOf(readings.values()));
  }
}
