package io.rackmedic.collector.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.recording.Decision;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;

/** Decisions in words, which fit both after "It" and after "It would have". */
final class DecisionText {
  private DecisionText() {}

  static ReplayReport.Event event(Decision decision, Instant at) {
    Action action = decision.action();
    return new ReplayReport.Event(
        decision.node(),
        at,
        decision.act(),
        action == null ? decision.detail() : action.type().word(),
        of(decision),
        decision.jobs());
  }

  static String of(List<Decision> decisions) {
    return decisions.isEmpty()
        ? "nothing"
        : decisions.stream().map(DecisionText::of).distinct().collect(joining(", and "));
  }

  private static String of(Decision decision) {
    return switch (decision.act()) {
      case DRAIN -> "drained the node";
      case REPAIR -> "ordered " + requireNonNull(decision.action()).title();
      case REBOOT -> "rebooted the node";
      case TEST -> "started a " + decision.detail() + " test";
      case RETURN -> "returned the node to service";
      case QUARANTINE -> "quarantined the node";
      case PAGE -> "paged " + causeOfPage(String.valueOf(decision.detail()));
    };
  }

  private static String causeOfPage(String cause) {
    if (cause.equals(Decision.INCIDENT)) {
      return "for an incident that this node is part of";
    }
    return Word.find(Escalation.Cause.class, cause)
        .map(known ->
            switch (known) {
              case APPROVAL -> "for an approval";
              case QUARANTINE -> "for the quarantine";
              case REPAIR_FAILED -> "because the repairs had failed";
              case STUCK -> "because the treatment was stuck";
              case DRIVER_HUNG -> "because the driver hung";
              case NODE_LIMIT -> "because the node was at its limit of repairs";
              case FLEET_LIMIT -> "because the fleet was at a limit";
              case DEAD -> "because the node was dead";
              case IN_SERVICE -> "because the node had failed and still took jobs";
              case INTERNAL_ERROR -> "for an error in the collector";
            })
        .orElse("(" + cause + ")");
  }
}
