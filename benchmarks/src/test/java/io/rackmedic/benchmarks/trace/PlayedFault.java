package io.rackmedic.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.api.NodeView;
import java.time.Duration;
import java.util.Optional;

/** A fault of the trace, and what Rackmedic made of it. Times count from the trace's start. */
final class PlayedFault {
  /** Nobody comes sooner. What ended sooner in the trace is taken to be cured by a reboot. */
  static final Duration TECHNICIAN_NEEDS = Duration.ofHours(1);

  /** The {@code for} of the alert RackmedicNodeUnwell. */
  private static final Duration TICKET_AFTER = Duration.ofMinutes(30);

  /** The best that came of it. */
  enum Outcome {
    OUT_OF_SERVICE,
    /** The node went on taking jobs, and there was a ticket or a page. */
    TICKET,
    MISSED
  }

  final FaultTrace.TracedFault traced;
  final SymptomTable.Row row;
  int pages;
  private Duration foundAt;
  private Duration outAt;
  private boolean told;

  PlayedFault(FaultTrace.TracedFault traced, SymptomTable.Row row) {
    this.traced = traced;
    this.row = row;
  }

  boolean isCuredByReboot() {
    return traced.end().minus(traced.start()).compareTo(TECHNICIAN_NEEDS) < 0;
  }

  Duration mendedAt() {
    return row.isOnTheHost() && isCuredByReboot()
        ? traced.start().plus(TECHNICIAN_NEEDS)
        : traced.end();
  }

  /**
   * Looks at the node while the fault lasts. Nothing counts unless this fault is among its
   * findings.
   */
  void observe(NodeView node, boolean takesJobs, Duration now) {
    if (node.faults().stream().noneMatch(finding -> row.finds().stream().anyMatch(finding::is))) {
      return;
    }
    foundAt = requireNonNullElse(foundAt, now);
    if (!takesJobs) {
      outAt = requireNonNullElse(outAt, now);
    }
    told |= now.minus(foundAt).compareTo(TICKET_AFTER) >= 0;
  }

  boolean wasFound() {
    return foundAt != null;
  }

  Outcome outcome() {
    return outAt != null ? Outcome.OUT_OF_SERVICE : told ? Outcome.TICKET : Outcome.MISSED;
  }

  Optional<Duration> timeUntilOut() {
    return Optional.ofNullable(outAt).map(at -> at.minus(traced.start()));
  }
}
