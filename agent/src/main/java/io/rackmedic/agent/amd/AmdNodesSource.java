package io.rackmedic.agent.amd;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostControl.Ownership;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.finding.Severity;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Looks at {@code /dev/kfd} and the render node of each GPU or partition. */
public final class AmdNodesSource implements Source<AmdNodes> {
  public static final String GROUPS = "/etc/group";
  public static final List<String> GPU_GROUPS = List.of("render", "video");

  private final HostFiles files;

  public AmdNodesSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "amd-nodes";
  }

  @Override
  public Class<AmdNodes> type() {
    return AmdNodes.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.MEDIUM;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.DEVICE_NODES);
  }

  @Override
  public AmdNodes read() throws IOException {
    List<KfdNode> topology = KfdNode.readAll(files).stream().filter(this::isAmd).toList();
    if (topology.isEmpty()) {
      return new AmdNodes(DeviceNodes.NONE);
    }
    var survey = new DeviceNodes.Survey(files);
    Ownership ownership = ownership();
    survey
        .majors()
        .of("kfd")
        .ifPresent(major -> survey.expect("/dev/kfd", major, 0, ownership, Severity.FAILED));
    survey
        .majors()
        .of("drm")
        .ifPresent(major ->
            topology.stream()
                .flatMap(node -> Stream.ofNullable(node.renderMinor()))
                .distinct()
                .forEach(minor ->
                    survey.expect(
                        "/dev/dri/renderD" + minor, major, minor, ownership, Severity.FAILED)));
    return new AmdNodes(survey.done());
  }

  /** Hygon's DCUs share the topology, and are only observed. */
  private boolean isAmd(KfdNode node) {
    return !files.value(PciBus.DEVICES + node.slot() + ".0/vendor").orElse("").equals("0x1d94");
  }

  /** Distributions give these nodes to a group. Where there is none, they are open to all. */
  private Ownership ownership() {
    Map<String, String> groups = Numbers.table(files.optionalText(GROUPS).orElse(""), ':');
    return GPU_GROUPS.stream()
        .map(name -> groups.getOrDefault(name, "").split(":", -1))
        .filter(fields -> fields.length > 1)
        .flatMap(fields -> Numbers.small(fields[1], Integer.MAX_VALUE).stream())
        .findFirst()
        .map(group -> new Ownership(0660, 0, group))
        .orElse(Ownership.EVERYONE);
  }
}
