package io.rackmedic.agent.system;

import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.KnownHost;
import java.util.Map;
import java.util.Optional;

/** Finds network mounts that hang, and mounts that are gone. */
public record MountCheck(MountSettings settings) implements Check {
  /** Any other error, such as a denied permission, is an answer. */
  private static final Map<Integer, String> LOST_SERVER =
      Map.of(
          FilesystemStatus.EIO,
          "input/output error",
          70,
          "communication error",
          103,
          "connection aborted",
          107,
          "transport endpoint is not connected",
          108,
          "transport endpoint has shut down",
          110,
          "connection timed out",
          112,
          "host is down",
          113,
          "no route to host",
          116,
          "stale file handle",
          121,
          "remote I/O error");

  @Override
  public String name() {
    return "mounts";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    Filesystems all = snapshot.get(Filesystems.class);
    Map<String, KnownHost.KnownMount> known = snapshot.baseline().hostOrEmpty().mounts();
    MountTable table = all.table();
    if (table == null) {
      if (!known.isEmpty() || !settings.required().isEmpty()) {
        result.cannotTell(null, "cannot read the table of mounts");
      }
      return;
    }
    for (Filesystems.Networked each : all.networked()) {
      String point = each.mount().point();
      boolean needed =
          each.configured() || known.containsKey(point) || all.fstab().at(point).isPresent();
      judge(point, each.mount().describe(), each.status(), needed, result);
    }
    findRequired(all, table, result);
    findUnmounted(all.fstab(), table, result);
    known.forEach((point, mount) -> {
      if (!mount.configured() && isAbsent(point, table)) {
        raiseMissing(
            point,
            Severity.DEGRADED,
            "the node has had it from " + mount.server(),
            "If it is gone for good, run 'rackmedic accept NODE'.",
            result);
      }
    });
  }

  static Optional<String> trouble(FilesystemStatus status) {
    return switch (status) {
      case FilesystemStatus.Hung _ -> Optional.of("does not answer");
      case FilesystemStatus.Failed(int errno) ->
          Optional.ofNullable(LOST_SERVER.get(errno)).map(error -> "fails with '" + error + "'");
      case FilesystemStatus.Usage _, FilesystemStatus.NotAsked _ -> Optional.empty();
    };
  }

  private static void judge(
      String point, String mount, FilesystemStatus status, boolean needed, CheckResult result) {
    if (status instanceof FilesystemStatus.NotAsked(String reason)) {
      result.cannotTell(point, "cannot ask " + point + ": " + reason);
    }
    trouble(status)
        .ifPresent(trouble ->
            result.raise(
                FindingKind.MOUNT_UNRESPONSIVE,
                needed ? Severity.FAILED : Severity.DEGRADED,
                point,
                mount + " " + trouble,
                "If other nodes have this too, look at the server. If not, check this node's way to"
                    + " it, then unmount it with 'umount -f' and mount it again."));
  }

  private void findRequired(Filesystems all, MountTable table, CheckResult result) {
    for (String point : settings.required()) {
      FilesystemStatus automount = all.automounts().get(point);
      if (table.at(point).isEmpty()
          && (automount == null || automount instanceof FilesystemStatus.Failed)) {
        raiseMissing(
            point,
            Severity.FAILED,
            "the agent's settings require it",
            "If jobs no longer need it, take it out of 'mounts.required'.",
            result);
      } else if (automount != null) {
        judge(point, "the automount " + point, automount, true, result);
      }
    }
  }

  private void findUnmounted(Fstab fstab, MountTable table, CheckResult result) {
    for (Fstab.Entry entry : fstab.entries()) {
      if (Mount.isNetworked(entry.type())
          && entry.isMountedAtBoot()
          && !entry.isOfAUser()
          && isAbsent(entry.point(), table)
          // A link on the way gives the mount another point than fstab has.
          && table.mounts().stream()
              .noneMatch(mount -> entry.hasSourceOf(mount) && fstab.at(mount.point()).isEmpty())) {
        raiseMissing(
            entry.point(),
            entry.isOptional() ? Severity.DEGRADED : Severity.FAILED,
            "fstab has it as " + entry.type() + " from " + entry.source(),
            "If it is gone for good, take it out of fstab.",
            result);
      }
    }
  }

  private boolean isAbsent(String point, MountTable table) {
    return settings.watches(point)
        && table.at(point).isEmpty()
        && table.automounterOf(point).isEmpty();
  }

  private static void raiseMissing(
      String point, Severity severity, String why, String otherwise, CheckResult result) {
    result.raise(
        FindingKind.MOUNT_MISSING,
        severity,
        point,
        point + " is not mounted, and " + why,
        "Mount it. If that fails on other nodes too, look at the server. " + otherwise);
  }
}
