package io.rackmedic.agent.system;

import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The host's mounts, and how they answer.
 *
 * @param table null if the host shows none
 * @param automounts what came of asking for each required mount that waits for an automounter
 */
public record Filesystems(
    @Nullable MountTable table,
    Fstab fstab,
    List<Local> local,
    List<Networked> networked,
    Map<String, FilesystemStatus> automounts) {
  /** When a filesystem that is read-only now was last seen writable. */
  public enum Writable {
    NEVER,
    EARLIER,
    JUST_NOW
  }

  /**
   * A filesystem on the node's own disks.
   *
   * @param essential whether it is required, or the system itself writes to it
   */
  public record Local(
      Mount mount,
      FilesystemStatus status,
      boolean essential,
      Writable wasWritable,
      boolean shortOfSpace,
      boolean shortOfInodes) {}

  /**
   * A network mount.
   *
   * @param configured whether it is required, or fstab mounts it at boot
   * @param lasting whether it has been there for longer than a person's or a job's mount usually is
   */
  public record Networked(
      Mount mount, FilesystemStatus status, boolean configured, boolean lasting) {}

  /** For the baseline. */
  Map<String, KnownHost.KnownMount> known() {
    return networked.stream()
        .filter(each -> each.configured || each.lasting)
        .collect(
            Collectors.toMap(
                each -> each.mount.point(),
                each -> new KnownHost.KnownMount(each.mount.server(), each.configured)));
  }

  public static void export(Snapshot snapshot, Samples samples) {
    Filesystems all = snapshot.get(Filesystems.class);
    for (Local each : all.local) {
      if (each.status instanceof FilesystemStatus.Usage usage && usage.bytes() > 0) {
        String point = each.mount.point();
        samples.put(Metric.FILESYSTEM_SIZE, (double) usage.bytes(), point);
        samples.put(Metric.FILESYSTEM_AVAILABLE, (double) usage.availableBytes(), point);
        if (usage.inodes() > 0) {
          samples.put(Metric.FILESYSTEM_FREE_INODES, (double) usage.freeInodes(), point);
        }
      }
    }
    for (Networked each : all.networked) {
      if (!(each.status instanceof FilesystemStatus.NotAsked)) {
        samples.putFlag(
            Metric.MOUNT_RESPONDING, MountCheck.trouble(each.status).isEmpty(), each.mount.point());
      }
    }
  }
}
