package io.rackmedic.core.api;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a person should do about a fault. A finding's own advice begins with the repair, since the
 * agent cannot know that the collector has tried that already.
 */
public final class Advice {
  private static final String VENDOR = " Send the vendor a 'rackmedic capture'.";

  private Advice() {}

  public static String of(Finding finding, @Nullable Treatment treatment) {
    return afterRepairs(finding, treatment).orElse(finding.advice());
  }

  /** Empty for as long as the finding's own advice holds. */
  public static Optional<String> afterRepairs(Finding finding, @Nullable Treatment treatment) {
    if (treatment == null
        || treatment.phase() != Treatment.Phase.QUARANTINED
        || !(finding.isAmong(treatment.evidence()) || finding.is(FindingKind.GPU_TEST_FAILED))
        || Cure.REPLACEMENT.word().equals(finding.needs())) {
      return Optional.empty();
    }
    return finding
        .knownKind()
        .flatMap(kind ->
            whatWasTried(finding, kind, treatment)
                .flatMap(tried -> whatIsLeft(kind).map(tried::concat)));
  }

  private static Optional<String> whatWasTried(
      Finding finding, FindingKind kind, Treatment treatment) {
    if (treatment.ran().contains(ActionType.POWER_CYCLE)) {
      return Optional.of("A power cycle has not helped. ");
    }
    if (treatment.ran().contains(ActionType.REBOOT)) {
      return Optional.of("A reboot has not helped. ");
    }
    if (kind == FindingKind.HCA_ERROR || kind == FindingKind.HCA_MISSING) {
      return Optional.of(
              "A restart of the RDMA driver has not helped. Reboot the node, if you have not yet. ")
          .filter(_ -> treatment.ran().contains(ActionType.RESTART_OPENIBD));
    }
    boolean needsReboot =
        kind == FindingKind.GPU_LOST || Cure.REBOOT.word().equals(finding.needs());
    return Optional.of("A GPU reset has not helped. Reboot the node, if you have not yet. ")
        .filter(_ -> treatment.ran().contains(ActionType.RESET_GPU) && !needsReboot);
  }

  /** Empty for the kinds whose advice names no repair that Rackmedic makes. */
  private static Optional<String> whatIsLeft(FindingKind kind) {
    return Optional.ofNullable(
        switch (kind) {
          case GPU_LOST,
              GPU_XID,
              GPU_UNRESPONSIVE,
              GPU_INIT_FAILED,
              GPU_RECOVERY_NEEDED,
              GPU_HANG,
              GPU_ECC,
              GPU_MEMORY_PENDING,
              GPU_TEST_FAILED ->
              "Have the GPU's seating and power checked, or have it replaced." + VENDOR;
          case NVLINK_DOWN, NVLINK_ERRORS, NVSWITCH_SXID, FABRIC_NOT_READY, COPY_TEST_FAILED ->
              "Have the NVLink hardware checked." + VENDOR;
          case PCIE_ERROR, PCIE_NARROW -> "Have the card reseated, and its riser checked.";
          case HCA_ERROR, HCA_MISSING ->
              "Update the adapter's firmware, or have the adapter reseated or replaced.";
          case DRIVER_MISMATCH ->
              "Reinstall NVIDIA's driver and rebuild the initramfs, so that its library and its"
                  + " module have one version.";
          case DRIVER_HUNG -> "Look for the device that hangs in the kernel log." + VENDOR;
          default -> null;
        });
  }
}
