package io.rackmedic.benchmarks.trace;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.TextFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A fleet's faults, in the format of the InfiniteHBD trace.
 *
 * @param nodes those that had a fault, in the order of their first
 * @param faults in the order in which they began
 */
record FaultTrace(List<String> nodes, List<TracedFault> faults) {
  private static final int MAX_BYTES = 64 << 20;

  /** How the trace's authors name a fault. */
  record Label(@JsonProperty("Class") String part, @JsonProperty("Desc") String description) {
    @Override
    public String toString() {
      return part + ": " + description;
    }
  }

  /** Times count from the start of the trace. */
  record TracedFault(String node, Label label, Duration start, Duration end) {}

  private record Event(
      @JsonProperty("node_id") String node,
      @JsonProperty("event_time") double day,
      @JsonProperty("event_type") String type,
      @JsonProperty("fault_type") Label label) {
    Duration at() {
      return Duration.ofSeconds(Math.round(day * Duration.ofDays(1).toSeconds()));
    }
  }

  /** A fault that never ends lasts until the last event. */
  static FaultTrace read(Path file) {
    List<Event> events = eventsOf(file);
    var open = new ArrayList<Event>();
    var faults = new ArrayList<TracedFault>();
    for (Event event : events) {
      switch (event.type()) {
        case "fault_start" -> open.add(event);
        case "fault_end" -> {
          Event start =
              open.stream()
                  .filter(each ->
                      each.node().equals(event.node()) && each.label().equals(event.label()))
                  .findFirst()
                  .orElseThrow(() ->
                      new BadInputException(
                          file
                              + ": '"
                              + event.label()
                              + "' ends on day "
                              + event.day()
                              + ", but had not begun."));
          open.remove(start);
          faults.add(new TracedFault(start.node(), start.label(), start.at(), event.at()));
        }
        default ->
            throw new BadInputException(
                file + ": '" + event.type() + "' is neither fault_start nor fault_end.");
      }
    }
    open.forEach(start ->
        faults.add(
            new TracedFault(start.node(), start.label(), start.at(), events.getLast().at())));
    faults.sort(Comparator.comparing(TracedFault::start));
    return new FaultTrace(faults.stream().map(TracedFault::node).distinct().toList(), faults);
  }

  private static List<Event> eventsOf(Path file) {
    try {
      return Stream.of(Json.read(TextFiles.read(file, "the trace", MAX_BYTES), Event[].class))
          .sorted(Comparator.comparingDouble(Event::day))
          .toList();
    } catch (MalformedException e) {
      throw new BadInputException(file + " is not a fault trace: " + e.getMessage() + ".", e);
    }
  }
}
