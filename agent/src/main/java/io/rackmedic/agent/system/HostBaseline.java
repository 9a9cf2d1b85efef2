package io.rackmedic.agent.system;

import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.service.JobDaemons;
import io.rackmedic.core.node.KnownHost;
import java.util.Map;
import java.util.Set;

/** What the host has now, for its baseline. */
public final class HostBaseline {
  private HostBaseline() {}

  public static Map<String, Integer> counts(Snapshot snapshot) {
    return snapshot.find(Capacity.class).map(Capacity::counts).orElse(Map.of());
  }

  public static KnownHost known(Snapshot snapshot) {
    return new KnownHost(
        snapshot.find(NvmeDrives.class).map(NvmeDrives::bySerial).orElse(Map.of()),
        snapshot.find(Filesystems.class).map(Filesystems::known).orElse(Map.of()),
        snapshot.find(JobDaemons.class).map(JobDaemons::ownLabels).orElse(Set.of()));
  }
}
