package io.rackmedic.collector.api;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a command that was given for a state that has since changed. Call it on the fleet's
 * thread, just before the command, so that nothing can come between the two.
 */
final class Preconditions {
  private static final int LONGEST_LIST = 300;

  private Preconditions() {}

  static void requireOneNode(Set<String> nodes, @Nullable String id, String what) {
    if (id != null && nodes.size() > 1) {
      throw new BadInputException(what + " is one node's. Leave it out to name several nodes.");
    }
  }

  static void requireState(FleetView fleet, Set<String> nodes, @Nullable String stateId) {
    if (stateId == null) {
      return;
    }
    requireOneNode(nodes, stateId, "A state's id");
    for (NodeView node : nodes.stream().flatMap(name -> fleet.find(name).stream()).toList()) {
      if (!stateId.equals(node.stateId())) {
        throw new ConflictException(
            "%s has changed since it was shown, so nothing was done. %s"
                .formatted(node.name(), describe(node)));
      }
    }
  }

  /** A stop is never refused, but a resume must not end a stop that its author has not seen. */
  static void requireStop(AutomationSwitch state, @Nullable Instant since) {
    if (since != null
        && state.stopped()
        && state.since() != null
        // The database keeps milliseconds.
        && !state
            .since()
            .truncatedTo(ChronoUnit.MILLIS)
            .equals(since.truncatedTo(ChronoUnit.MILLIS))) {
      String reason =
          state.reason() == null || state.reason().isEmpty() ? "" : " (" + state.reason() + ")";
      throw new ConflictException(
          "%s has stopped automation again since it was shown%s, so it stays stopped."
              .formatted(state.author(), reason));
    }
  }

  private static String describe(NodeView node) {
    Treatment treatment = node.careOrNone().treatment();
    String faults = list(node.faults().stream().map(Finding::title));
    String holds =
        list(node.holds().stream().map(hold -> hold.author() + " (" + hold.reason() + ")"));
    return (faults.isEmpty() ? "It now has no fault." : "It now has " + faults + ".")
        + (treatment == null ? "" : " " + describe(treatment))
        + (holds.isEmpty() ? "" : " It is on hold by " + holds + ".");
  }

  private static String describe(Treatment treatment) {
    String operator =
        treatment.acknowledgedBy() != null
            ? ", and " + treatment.acknowledgement()
            : treatment.orderedBy() != null
                ? ", by order of " + treatment.orderedBy()
                : treatment.approved() != null ? ", and a plan has been approved" : "";
    return "Its treatment is in the phase '" + treatment.phase().word() + "'" + operator + ".";
  }

  private static String list(Stream<String> items) {
    return Texts.clip(items.collect(joining(", ")), LONGEST_LIST);
  }
}
