package io.rackmedic.collector.fleet;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.wire.Secrets;
import java.util.stream.Stream;

/**
 * Names what an operator goes by when they decide about a node. Readings, waits and the passing of
 * time are no part of it, so a command is refused only when there is something new to see.
 */
final class StateIds {
  /** Most nodes have this one at each heartbeat. */
  private static final String NOTHING_OPEN = idOf("");

  private StateIds() {}

  static String of(NodeState node) {
    String state =
        Stream.of(faults(node), work(node), node.holds().view().stream().map(HoldView::id))
            .flatMap(lines -> lines)
            .collect(joining("\n"));
    return state.isEmpty() ? NOTHING_OPEN : idOf(state);
  }

  private static Stream<String> faults(NodeState node) {
    return node.allFindings()
        .filter(finding -> finding.isOpenFault() || finding.status() == FaultStatus.IN_GRACE)
        .map(fault -> describe(node, fault))
        .sorted();
  }

  private static String describe(NodeState node, Finding fault) {
    String incident = node.faults().incidentOf(fault.key()).map(Incident::id).orElse("");
    return "%s %s %s %s"
        .formatted(fault.title(), fault.severity(), node.faults().isDeclined(fault), incident);
  }

  private static Stream<String> work(NodeState node) {
    return Stream.of(
            Stream.ofNullable(node.treatment()).map(StateIds::describe),
            Stream.ofNullable(node.repairs().running()).map(Repair::id),
            Stream.ofNullable(node.repairs().approval()).map(Repairs.Approval::plan))
        .flatMap(lines -> lines);
  }

  private static String describe(TreatmentState treatment) {
    return "%s %s %s %s"
        .formatted(
            treatment.plan().id(),
            treatment.phase().shown(),
            treatment.isApproved(),
            treatment.acknowledgedBy());
  }

  private static String idOf(String state) {
    return Secrets.hash(state).substring(0, 8);
  }
}
