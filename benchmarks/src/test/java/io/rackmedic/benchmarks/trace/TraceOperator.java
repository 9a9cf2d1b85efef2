package io.rackmedic.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The people: they mend each fault when the trace ends it, and give the commands that follow. */
final class TraceOperator {
  private static final String NAME = "operator";
  private static final String REASON = "cause unknown";

  /** Until the grace after a boot is over. */
  private static final Duration RETURNS_AFTER = Duration.ofMinutes(8);

  private final TraceRun run;
  private final Duration acknowledgesAfter;
  private final Map<TraceNode, Integer> ownDrains = new HashMap<>();
  private final Map<TraceNode, Duration> attendedInBootOf = new HashMap<>();

  TraceOperator(TraceRun run, Duration acknowledgesAfter) {
    this.run = run;
    this.acknowledgesAfter = acknowledgesAfter;
  }

  void begins(TraceNode node, PlayedFault fault) {
    if (fault.row.isOnTheHost()) {
      node.begin(fault);
      Duration due = fault.traced.start().plus(acknowledgesAfter);
      if (due.compareTo(fault.mendedAt()) < 0) {
        run.at(due, () -> acknowledge(node));
      }
    } else {
      ownDrains.merge(node, 1, Integer::sum);
      node.inScheduler.reason = requireNonNullElse(node.inScheduler.reason, REASON);
      node.wakeBriefly();
    }
  }

  void ends(TraceNode node, PlayedFault fault) {
    if (fault.row.isOnTheHost()) {
      if (node.faults.contains(fault)) {
        node.mend(fault);
      }
    } else if (ownDrains.merge(node, -1, Integer::sum) == 0
        && REASON.equals(node.inScheduler.reason)) {
      node.inScheduler.reason = null;
      node.wakeBriefly();
    }
  }

  private void acknowledge(TraceNode node) {
    Remediation care = run.fleet.view().find(node.name).orElseThrow().careOrNone();
    if (!node.faults.isEmpty() && care.isOutOfService() && !care.isAcknowledged()) {
      command(node, new Input.Acknowledged(NAME, "waits for a part"));
    }
  }

  /** Once in each boot, returns a node that has been mended, or accepts what it only remembers. */
  void attend(TraceNode node, NodeView view) {
    Treatment treatment = view.careOrNone().treatment();
    boolean quarantined = treatment != null && treatment.phase() == Treatment.Phase.QUARANTINED;
    boolean remembers = treatment == null && view.faults().stream().anyMatch(Finding::isRemembered);
    if ((quarantined || remembers)
        && node.faults.isEmpty()
        && node.hasRunFor(RETURNS_AFTER)
        && !node.bootedAt().equals(attendedInBootOf.put(node, node.bootedAt()))) {
      command(
          node,
          quarantined ? new Input.Returned(NAME, false) : new Input.Accepted(NAME, List.of()));
    }
  }

  private void command(TraceNode node, Input input) {
    var _ = run.fleet.command(Set.of(node.name), input);
    run.runQueuedTasks();
    node.wake();
  }
}
