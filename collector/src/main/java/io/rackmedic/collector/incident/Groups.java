package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.Site;
import io.rackmedic.collector.policy.Symptoms;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a node, or one of its ports, has in common with others. Each group is named as an incident
 * would name it.
 */
record Groups(Site site, List<String> labels) {
  private static final String FLEET = "nothing that is known";
  private static final String MANAGER = "the subnet manager";

  /**
   * Those that could explain the fault, narrowest first. A node touches many switches, so they go
   * by port.
   */
  List<String> of(NodeState node, Finding fault) {
    List<Port> ports =
        node.stored().inventory().ports().stream()
            .filter(port -> port.name().equals(fault.device()) || fault.device().equals(port.pci()))
            .toList();
    return Stream.of(
            ports.stream().flatMap(this::ofSwitch),
            place(node),
            software(node, fault),
            Stream.of(FLEET))
        .flatMap(groups -> groups)
        .distinct()
        .toList();
  }

  List<String> ofPlace(NodeState node) {
    return Stream.concat(place(node), Stream.of(FLEET)).toList();
  }

  /** Every group that the node is in, each once. */
  Stream<String> ofAny(NodeState node) {
    List<Port> ports = node.stored().inventory().ports();
    return Stream.of(
            ports.stream().flatMap(this::ofSwitch),
            place(node),
            version(node, "ofed"),
            gpuDrivers(node),
            Stream.of(MANAGER).filter(_ -> !ports.isEmpty()),
            Stream.of(FLEET))
        .flatMap(groups -> groups)
        .distinct();
  }

  static boolean isSwitch(String group) {
    return group.startsWith("switch ");
  }

  private static Stream<String> software(NodeState node, Finding fault) {
    if (fault.is(FindingKind.PORT_NO_SM)) {
      return Stream.of(MANAGER);
    }
    if (Symptoms.isRdma(fault)) {
      return version(node, "ofed");
    }
    return Symptoms.isOfGpus(fault) ? gpuDrivers(node) : Stream.empty();
  }

  private Stream<String> ofSwitch(Port port) {
    return site.topology().farEnd(port).map(far -> "switch " + far.switchName()).stream();
  }

  private Stream<String> place(NodeState node) {
    Map<String, String> own = site.labelsOf(node.name());
    return Stream.concat(
        Optional.ofNullable(site.topology().leaves().get(node.name())).stream(),
        labels.stream().filter(own::containsKey).map(label -> label + " " + own.get(label)));
  }

  private static Stream<String> gpuDrivers(NodeState node) {
    return Stream.concat(version(node, "nvidia-driver"), version(node, "amdgpu-driver"));
  }

  private static Stream<String> version(NodeState node, String component) {
    return Optional.ofNullable(node.stored().inventory().versions().get(component))
        .map(version -> component + " " + Texts.clip(version, 40))
        .stream();
  }
}
