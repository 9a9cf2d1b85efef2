package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what a node shows that other nodes could share. */
record SymptomReader(
    Nodes nodes, HealingConfig healing, Groups groups, ReconnectGrace grace, Duration window) {
  /** A flapping port is quiet for a while between flaps. */
  private static final int WINDOWS_OF_QUIET = 5;

  List<Symptom> of(NodeState node) {
    Map<List<String>, List<Finding>> troubles =
        node.findings().stream()
            .filter(finding ->
                finding.isOpenFault()
                    && (mayBeShared(finding)
                        || node.faults().incidentOf(finding.key()).isPresent()))
            .collect(
                Collectors.groupingBy(
                    fault -> List.of(Symptoms.of(fault), fault.device()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return Stream.concat(
            troubles.values().stream().map(faults -> of(node, faults)), silence(node).stream())
        .toList();
  }

  private boolean mayBeShared(Finding fault) {
    return fault.is(FindingKind.PORT_NO_SM)
        || fault.is(FindingKind.DRIVER_HUNG)
        || Symptoms.isOfAMount(fault)
        // A dead node's symptom is its silence.
        || (!fault.is(FindingKind.NODE_DEAD) && healing.ladderFor(fault).isPresent());
  }

  private Symptom of(NodeState node, List<Finding> faults) {
    Finding first = faults.getFirst();
    return new Symptom(
        node,
        Symptoms.of(first),
        faults.stream().map(Finding::key).collect(Collectors.toSet()),
        faults.stream()
            .map(fault -> onsetOf(node, fault))
            .max(Comparator.naturalOrder())
            .orElseThrow(),
        groups.of(node, first),
        faults.stream().anyMatch(fault -> isLive(node, fault)),
        Subsystems.isRdma(first));
  }

  private static Instant onsetOf(NodeState node, Finding fault) {
    return node.faults().find(fault.key()).map(Fault::onset).orElse(Instant.EPOCH);
  }

  private boolean isLive(NodeState node, Finding fault) {
    Duration quiet = window.multipliedBy(WINDOWS_OF_QUIET);
    if (fault.is(FindingKind.PORT_FLAPPING)) {
      return node.lastFlap(fault.device()).filter(at -> isWithin(at, quiet)).isPresent();
    }
    return !fault.is(FindingKind.LINK_TEST_FAILED) || isWithin(onsetOf(node, fault), quiet);
  }

  private Optional<Symptom> silence(NodeState node) {
    // After our start or stall every node is silent for a while, and that is not their doing.
    Duration patience = window.dividedBy(2);
    boolean missed =
        node.summary().away() == null
            && !isWithin(node.lastHeard(), patience)
            && !(grace.isUnheard(node) && isWithin(grace.lastReturnAt(), patience));
    if (node.isUp() || !(missed || node.faults().incidentOf(Fault.SILENCE).isPresent())) {
      return Optional.empty();
    }
    Instant leftAt = node.connection().leftAt();
    Instant due =
        leftAt == null
            ? (grace.wentWithUs(node, patience) ? grace.lastReturnAt() : node.lastHeard())
                .plus(patience)
            : leftAt.plus(healing.away());
    return Optional.of(
        new Symptom(
            node, Symptoms.SILENCE, Set.of(Fault.SILENCE), due, groups.ofPlace(node), true, false));
  }

  private boolean isWithin(Instant moment, Duration span) {
    return moment.plus(span).isAfter(nodes.now());
  }
}
