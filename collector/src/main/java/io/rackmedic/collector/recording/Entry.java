package io.rackmedic.collector.recording;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the recording: an input, and what was decided on it.
 *
 * @param node the node that the input is about; absent if it is about the fleet
 * @param clocks of each node that the input changed, as they stood before it
 * @param ids those that were given to new treatments, repairs and tests
 * @param before nodes that were at rest, and that this input gave a fault or some work
 * @param after nodes that this input left at rest, with their work done or a fault gone
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Entry(
    Instant at,
    @Nullable String node,
    RecordedInput input,
    List<NodeClocks> clocks,
    List<Id> ids,
    List<Decision> decisions,
    List<NodeSnapshot> before,
    List<NodeSnapshot> after) {
  /** A replay hands out the same ids, because results and the scheduler's answers name them. */
  public record Id(String nodes, boolean ofTest, String id) {}

  public static Entry of(
      Instant at, @Nullable String node, RecordedInput input, List<NodeClocks> clocks) {
    return new Entry(at, node, input, clocks, List.of(), List.of(), List.of(), List.of());
  }
}
