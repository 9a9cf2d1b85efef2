package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.escalation.Escalations;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.Waits;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.core.api.Advice;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's state as the API, the metrics and the page show it. */
public final class NodeViews {
  private NodeViews() {}

  public static NodeView of(NodeState node, Map<String, String> labels) {
    List<BlindSpot> blindSpots =
        Stream.concat(node.reported().blindSpots().stream(), node.own().blindSpots().stream())
            .toList();
    List<WaitingRepair> waiting =
        node.waits().remedies().stream().map(Waits.BlockedRemedy::view).toList();
    return new NodeView(
        node.name(),
        node.isUp(),
        node.health(),
        node.agent().simulated(),
        node.lastHeard(),
        node.agent().version(),
        labels,
        node.findings(),
        blindSpots,
        node.reported().limitations(),
        node.inventory().gpus(),
        node.inventory().ports(),
        node.inventory().versions(),
        node.hold().orElse(null),
        node.repairs().running(),
        waiting,
        node.own().tests(),
        remediation(node),
        node.holds().view(),
        StateIds.of(node));
  }

  private static Remediation.Fault fault(
      Fault fault, NodeState node, @Nullable Treatment treatment) {
    Finding.Key key = fault.key();
    String incident = fault.incident() == null ? null : fault.incident().id();
    String advice =
        treatment == null || !node.isIn(Phase.Quarantined.class)
            ? null
            : node.openFaults()
                .filter(finding -> finding.key().equals(key))
                .findFirst()
                .flatMap(finding -> Advice.afterRepairs(finding, treatment))
                .orElse(null);
    return new Remediation.Fault(
        key.kind(), key.device(), key.code(), fault.onset(), incident, fault.declined(), advice);
  }

  private static Remediation remediation(NodeState node) {
    Blocker blocker = node.waits().treatment();
    Reservation test = node.testUse().reservation();
    Escalation escalation = Escalations.of(node).orElse(null);
    List<Incident> incidents = node.faults().incidents();
    List<Fault> faults = node.faults().all();
    Treatment treatment = node.treatment() == null ? null : node.treatment().view();
    return new Remediation(
        treatment,
        blocker == null ? null : blocker.view(node.waits().needsPerson()),
        node.scheduler().status().orElse(null),
        incidents.isEmpty() ? null : incidents.getFirst(),
        node.summary().away(),
        escalation == null ? null : escalation.reason(),
        escalation,
        test == null ? null : test.author(),
        faults.stream().filter(Fault::declined).map(fault -> fault.key().title()).sorted().toList(),
        node.summary().scores(),
        incidents,
        faults.stream()
            .filter(fault -> !fault.key().equals(Fault.SILENCE))
            .map(fault -> fault(fault, node, treatment))
            .toList(),
        node.summary().failedInService() == null ? null : true,
        node.isDead() ? true : null,
        escalation == null ? null : Escalations.page(node, escalation).orElse(null),
        node.maintenance().ticket(),
        node.maintenance().swaps().isEmpty() ? null : node.maintenance().swaps(),
        node.maintenance().failedRollout().orElse(null));
  }
}
