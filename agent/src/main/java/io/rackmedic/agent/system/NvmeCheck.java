package io.rackmedic.agent.system;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds NVMe drives that have failed, that warn of it, or that are gone. */
public final class NvmeCheck implements Check {
  @Override
  public String name() {
    return "nvme";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    NvmeDrives found = snapshot.get(NvmeDrives.class);
    found.drives().forEach(drive -> judge(drive, result));
    findMissing(found, snapshot.baseline().hostOrEmpty().drives(), result);
  }

  private static void judge(NvmeDrives.Drive drive, CheckResult result) {
    NvmeHealth health = drive.health();
    List<String> warnings = health == null ? List.of() : warnings(health);
    if ("dead".equals(drive.state())) {
      raise(drive, Severity.FAILED, "the kernel has given up on its controller", result);
    } else if (drive.stuck()) {
      raise(
          drive,
          Severity.FAILED,
          "its controller has been '" + drive.state() + "' for minutes",
          result);
    } else if (health != null && !warnings.isEmpty()) {
      raise(
          drive,
          health.warnsOf(NvmeHealth.READ_ONLY) ? Severity.FAILED : Severity.DEGRADED,
          String.join("; ", warnings),
          result);
    } else if (!drive.isLive()) {
      result.cannotClear(drive.name(), "the controller of " + drive.name() + " is not live");
    }
  }

  private static List<String> warnings(NvmeHealth health) {
    var warnings = new ArrayList<String>();
    if (health.warnsOf(NvmeHealth.READ_ONLY)) {
      warnings.add("it has made itself read-only");
    }
    if (health.warnsOf(NvmeHealth.UNRELIABLE)) {
      warnings.add("it reports that its reliability is degraded");
    }
    if (health.warnsOf(NvmeHealth.SPARE_LOW)) {
      warnings.add(
          "it has "
              + health.spare()
              + "% of its spare blocks left (limit "
              + health.spareLimit()
              + "%)");
    }
    if (health.warnsOf(NvmeHealth.BACKUP_FAILED)) {
      warnings.add("its protection against a loss of power has failed");
    }
    if (health.warnsOf(NvmeHealth.TEMPERATURE)) {
      warnings.add("its temperature is beyond its limit");
    }
    if (health.used() > 100) {
      warnings.add("it has used " + health.used() + "% of its rated life");
    }
    return warnings;
  }

  private static void raise(
      NvmeDrives.Drive drive, Severity severity, String what, CheckResult result) {
    result.raise(
        FindingKind.NVME_FAILED,
        severity,
        drive.name(),
        drive.name() + describe(drive.serial(), drive.identity()) + ": " + what,
        severity == Severity.FAILED
            ? "Drain the node and replace the drive."
            : "See 'nvme smart-log /dev/"
                + drive.name()
                + "'. Unless it is only too hot, replace the drive at the next maintenance.");
  }

  /** As many drives as ever is no loss, whichever they are. */
  private static void findMissing(
      NvmeDrives found, Map<String, KnownHost.KnownDrive> known, CheckResult result) {
    Set<String> serials = found.bySerial().keySet();
    var withoutSerial = new HashSet<>(found.elsewhere());
    found.drives().stream()
        .filter(drive -> drive.serial() == null)
        .forEach(
            drive -> withoutSerial.add(requireNonNullElse(drive.identity().pci(), drive.name())));
    int present = serials.size() + withoutSerial.size();
    if (present >= known.size()) {
      return;
    }
    known.forEach((serial, drive) -> {
      if (!serials.contains(serial) && !withoutSerial.contains(drive.pci())) {
        result.raise(
            FindingKind.NVME_MISSING,
            Severity.FAILED,
            serial,
            "a drive%s is gone: the node has %s, and has had %d"
                .formatted(
                    describe(serial, drive), Texts.count(present, "NVMe drive"), known.size()),
            "Look for 'nvme' in the kernel log, then reseat or replace the drive. If it was taken"
                + " out for good, run 'rackmedic accept NODE'.");
      }
    });
  }

  private static String describe(@Nullable String serial, KnownHost.KnownDrive drive) {
    String details =
        Stream.of(
                Stream.ofNullable(drive.model()),
                Stream.ofNullable(serial).map("serial number "::concat),
                Stream.ofNullable(drive.slot()).map("slot "::concat),
                Stream.ofNullable(drive.pci()))
            .flatMap(detail -> detail)
            .collect(joining(", "));
    return details.isEmpty() ? "" : " (" + details + ")";
  }
}
