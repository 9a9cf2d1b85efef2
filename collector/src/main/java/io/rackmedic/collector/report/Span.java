package io.rackmedic.collector.report;

import io.rackmedic.core.api.FleetReport;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of time in which nothing that a report asks about changed on a node. A node's spans
 * follow each other with no gap and no overlap.
 *
 * @param endedAt absent while it lasts
 * @param outage absent while the node is in service
 */
public record Span(
    String node, Instant beganAt, @Nullable Instant endedAt, int gpus, @Nullable Outage outage) {

  /**
   * Why the node is out of service.
   *
   * @param part the GPU or adapter at fault; absent if the cause is one that many nodes share
   * @param failedAt when the failure began that this is part of; absent for planned work
   * @param byPerson whether a person has had a hand in that failure so far
   * @param jobs those that were on the node while it had failed
   */
  public record Outage(
      String cause,
      FleetReport.Phase phase,
      @Nullable String part,
      @Nullable Instant failedAt,
      boolean byPerson,
      List<String> jobs) {
    Outage withoutPart() {
      return new Outage(cause, phase, null, failedAt, byPerson, jobs);
    }
  }

  Span endingAt(Instant end) {
    return new Span(node, beganAt, end.isBefore(beganAt) ? beganAt : end, gpus, outage);
  }

  Span with(Outage other) {
    return new Span(node, beganAt, endedAt, gpus, other);
  }
}
