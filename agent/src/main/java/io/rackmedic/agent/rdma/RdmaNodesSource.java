package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostControl.Ownership;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.finding.Severity;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Compares {@code /dev/infiniband} with the devices that sysfs announces. */
public final class RdmaNodesSource implements Source<RdmaNodes> {
  private static final String VERBS = "/sys/class/infiniband_verbs";
  private static final String MAD = "/sys/class/infiniband_mad";
  private static final String CONNECTION_MANAGER = "/sys/class/misc/rdma_cm/dev";
  private static final String NODES = "/dev/infiniband/";

  private final HostFiles files;

  public RdmaNodesSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "rdma-nodes";
  }

  @Override
  public Class<RdmaNodes> type() {
    return RdmaNodes.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.ON_CHANGE;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.MODULES, Change.DEVICE_NODES);
  }

  @Override
  public RdmaNodes read() throws IOException {
    return new RdmaNodes(survey());
  }

  /** The modes are those of rdma-core's udev rules. */
  private DeviceNodes survey() throws IOException {
    List<String> verbs = devicesIn(VERBS);
    List<String> mad = devicesIn(MAD);
    if (verbs.isEmpty() && mad.isEmpty()) {
      return DeviceNodes.NONE;
    }
    var survey = new DeviceNodes.Survey(files);
    verbs.forEach(name ->
        survey.expectFromSysfs(
            NODES + name,
            VERBS + "/" + name + "/dev",
            "infiniband_verbs",
            Ownership.EVERYONE,
            Severity.FAILED));
    // Healthy nodes may have no issm nodes.
    mad.forEach(name ->
        survey.expectFromSysfs(
            NODES + name,
            MAD + "/" + name + "/dev",
            "infiniband_mad",
            Ownership.ROOT_ONLY,
            name.startsWith("umad") ? Severity.DEGRADED : null));
    if (files.exists(CONNECTION_MANAGER)) {
      survey.expectFromSysfs(
          NODES + "rdma_cm", CONNECTION_MANAGER, "misc", Ownership.EVERYONE, Severity.DEGRADED);
    }
    return survey.done();
  }

  private List<String> devicesIn(String folder) throws IOException {
    return files.list(folder).stream()
        .filter(name -> DeviceFamily.RDMA.includes(NODES + name))
        .toList();
  }
}
