package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a node, or one of its ports, has in common with others. */
record Groups(Site site, List<String> labels) {
  /** A site with no topology file can name each node's switch in this label. */
  private static final String SWITCH_LABEL = "switch";

  private static final Group FLEET = Group.of("nothing that is known");
  private static final Group MANAGER = Group.of("the subnet manager");

  /**
   * Those that could explain the fault, narrowest first. A node touches many switches, so they go
   * by port.
   */
  List<Group> of(NodeState node, Finding fault) {
    List<Port> ports =
        node.inventory().ports().stream()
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

  List<Group> ofPlace(NodeState node) {
    return Stream.concat(place(node), Stream.of(FLEET)).toList();
  }

  /** Every group that the node is in, each once. */
  Stream<Group> ofAny(NodeState node) {
    List<Port> ports = node.inventory().ports();
    return Stream.of(
            ports.stream().flatMap(this::ofSwitch),
            place(node),
            version(node, "ofed"),
            gpuDrivers(node),
            mounts(node).values().stream().map(Groups::ofServer),
            Stream.of(MANAGER).filter(_ -> !ports.isEmpty()),
            Stream.of(FLEET))
        .flatMap(groups -> groups)
        .distinct();
  }

  private static Stream<Group> software(NodeState node, Finding fault) {
    if (fault.is(FindingKind.PORT_NO_SM)) {
      return Stream.of(MANAGER);
    }
    if (Symptoms.isOfAMount(fault)) {
      return Optional.ofNullable(mounts(node).get(fault.device())).map(Groups::ofServer).stream();
    }
    if (Subsystems.isRdma(fault)) {
      return version(node, "ofed");
    }
    return Subsystems.isOfGpus(fault) ? gpuDrivers(node) : Stream.empty();
  }

  private static Map<String, KnownHost.KnownMount> mounts(NodeState node) {
    return node.hardware().baseline().hostOrEmpty().mounts();
  }

  private static Group ofServer(KnownHost.KnownMount mount) {
    return new Group("file server " + Texts.clip(mount.server(), 60), Group.Sort.FILE_SERVER);
  }

  private Stream<Group> ofSwitch(Port port) {
    return site
        .topology()
        .farEnd(port)
        .map(far -> Group.of("switch " + far.switchName(), true))
        .stream();
  }

  private Stream<Group> place(NodeState node) {
    Map<String, String> own = site.labelsOf(node.name());
    return Stream.concat(
        Optional.ofNullable(site.topology().leaves().get(node.name()))
            .map(leaf -> Group.of(leaf.title(), leaf.isSwitch()))
            .stream(),
        labels.stream()
            .filter(own::containsKey)
            .map(label -> Group.of(label + " " + own.get(label), label.equals(SWITCH_LABEL))));
  }

  private static Stream<Group> gpuDrivers(NodeState node) {
    return Stream.concat(version(node, "nvidia-driver"), version(node, "amdgpu-driver"));
  }

  private static Stream<Group> version(NodeState node, String component) {
    return Optional.ofNullable(node.inventory().versions().get(component))
        .map(version -> Group.of(component + " " + Texts.clip(version, 40)))
        .stream();
  }
}
