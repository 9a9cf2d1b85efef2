package io.rackmedic.agent.system;

import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.ArrayList;
import java.util.Optional;

/** Finds local filesystems that can no longer be written, or are full. */
public final class FilesystemCheck implements Check {
  private static final String AFTER_AN_ERROR =
      "Look for the disk's error in the kernel log. Drain the node, repair the filesystem or"
          + " replace the disk, and mount it again.";

  @Override
  public String name() {
    return "filesystems";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    Filesystems all = snapshot.get(Filesystems.class);
    MountTable table = all.table();
    if (table == null) {
      result.cannotClear(null, "cannot read the table of mounts");
      return;
    }
    for (Filesystems.Local each : all.local()) {
      String point = each.mount().point();
      Optional<String> stopped = stoppedByKernel(each, table);
      if (stopped.isPresent()) {
        boolean mayBeAJobs =
            each.mount().isOnVirtualDisk() && !each.essential() && all.fstab().at(point).isEmpty();
        result.raise(
            FindingKind.FILESYSTEM_READ_ONLY,
            mayBeAJobs ? Severity.INFO : Severity.FAILED,
            point,
            each.mount().describe() + " " + stopped.get(),
            AFTER_AN_ERROR);
      } else if (each.mount().isReadOnly()) {
        if (each.mount().isDisk()) {
          judgeReadOnly(each, all.fstab().at(point), result);
        }
      } else if (each.status() instanceof FilesystemStatus.Usage usage) {
        judgeSpace(each, usage, result);
      } else if (each.status() instanceof FilesystemStatus.Hung) {
        result.cannotTell(point, point + " does not answer");
      } else {
        result.cannotClear(point, point + " does not tell its size");
      }
    }
  }

  /** These need no past, since nobody asks for them. */
  private static Optional<String> stoppedByKernel(Filesystems.Local each, MountTable table) {
    Mount mount = each.mount();
    // XFS keeps its options when it shuts down, and fails every stat.
    if (mount.options().contains("shutdown")
        || each.status().equals(new FilesystemStatus.Failed(FilesystemStatus.EIO))) {
      return Optional.of("has shut down");
    }
    // A remount marks a mount too. The kernel marks only the filesystem.
    boolean refusesWrites =
        mount.options().contains("emergency_ro")
            || (mount.isReadOnly()
                ? !table.mayBeRemounted(mount)
                : each.status().equals(new FilesystemStatus.Failed(FilesystemStatus.EROFS)));
    return refusesWrites && mount.isDisk() && !mount.mountedReadOnly()
        ? Optional.of("was mounted writable, and the kernel has made it read-only")
        : Optional.empty();
  }

  /** A person may have done this, so it drains only if it lasts and the node cannot work so. */
  private static void judgeReadOnly(
      Filesystems.Local each, Optional<Fstab.Entry> entry, CheckResult result) {
    Severity severity =
        each.essential() && each.wasWritable() != Filesystems.Writable.JUST_NOW
            ? Severity.FAILED
            : Severity.DEGRADED;
    if (entry.isPresent()) {
      if (entry.get().isWritable()) {
        raiseReadOnly(each.mount(), severity, "fstab has it writable", result);
      }
    } else if (each.wasWritable() != Filesystems.Writable.NEVER) {
      raiseReadOnly(each.mount(), severity, "was writable earlier in this boot", result);
    } else if (each.essential()) {
      raiseReadOnly(each.mount(), Severity.INFO, "nothing tells whether it should be", result);
    }
  }

  private static void raiseReadOnly(
      Mount mount, Severity severity, String why, CheckResult result) {
    result.raise(
        FindingKind.FILESYSTEM_READ_ONLY,
        severity,
        mount.point(),
        mount.describe() + " is read-only, and " + why,
        "If the kernel log has no error of its disk, remount it writable. If it is meant to be"
            + " read-only, say so in fstab.");
  }

  /** Jobs fill scratch space and empty it again. */
  private static void judgeSpace(
      Filesystems.Local each, FilesystemStatus.Usage usage, CheckResult result) {
    var left = new ArrayList<String>();
    if (each.shortOfSpace()) {
      left.add(Sizes.format(usage.availableBytes()) + " of " + Sizes.format(usage.bytes()));
    }
    if (each.shortOfInodes()) {
      left.add(usage.freeInodes() + " of " + usage.inodes() + " inodes");
    }
    if (!left.isEmpty()) {
      result.raise(
          FindingKind.FILESYSTEM_FULL,
          each.essential() ? Severity.DEGRADED : Severity.INFO,
          each.mount().point(),
          each.mount().describe() + " has " + String.join(" and ", left) + " left",
          each.essential()
              ? "Find what fills it with 'du -x', or 'du -x --inodes', and remove that."
              : "If it stays full after its jobs have ended, remove what they have left.");
    }
  }
}
