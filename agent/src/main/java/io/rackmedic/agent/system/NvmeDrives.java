package io.rackmedic.agent.system;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.reading.Metric;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The NVMe drives that are built into the node.
 *
 * @param elsewhere the PCI addresses of known drives that another driver has taken, as for a VM or
 *     a storage stack in user space
 */
public record NvmeDrives(List<Drive> drives, Set<String> elsewhere) {
  /**
   * One controller.
   *
   * @param state as sysfs has it; null if unreadable
   * @param stuck whether it has not been live for longer than a reset or a firmware update takes
   */
  public record Drive(
      String name,
      @Nullable String serial,
      KnownHost.KnownDrive identity,
      @Nullable String state,
      boolean stuck,
      @Nullable NvmeHealth health) {
    boolean isLive() {
      return "live".equals(state);
    }
  }

  /** For the baseline. */
  Map<String, KnownHost.KnownDrive> bySerial() {
    var known = new HashMap<String, KnownHost.KnownDrive>();
    for (Drive drive : drives) {
      if (drive.serial != null) {
        known.putIfAbsent(drive.serial, drive.identity);
      }
    }
    return known;
  }

  public static void export(Snapshot snapshot, Samples samples) {
    for (Drive drive : snapshot.get(NvmeDrives.class).drives) {
      NvmeHealth health = drive.health;
      if (health != null) {
        samples.put(Metric.NVME_SPARE, health.spare() / 100.0, drive.name);
        samples.put(Metric.NVME_WEAR, health.used() / 100.0, drive.name);
        samples.put(Metric.NVME_MEDIA_ERRORS, Numbers.unsigned(health.mediaErrors()), drive.name);
      }
    }
  }
}
