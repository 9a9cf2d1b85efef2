package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.util.Map;

/** The driver's own recovery action, sustained slowdown, MIG mode and the PCIe link. */
public record GpuStateCheck(Map<Threshold, Integer> thresholds) implements Check {

  @Override
  public String name() {
    return "nvidia-state";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (NvmlGpu gpu :
        NvmlReading.readable(
            snapshot,
            result,
            NvmlValue.RECOVERY_ACTION,
            NvmlValue.CLOCK_EVENT_REASONS,
            NvmlValue.PCIE_REPLAYS)) {
      NvmlReading.Trend trend = snapshot.get(NvmlReading.class).trendOf(gpu);
      recoveryAction(gpu, result);
      if (trend.slowdownReasons() != 0) {
        slowdown(
            gpu,
            trend.slowdownReasons(),
            " for at least " + Durations.format(GpuTrends.SUSTAINED),
            result);
      }
      long possible = possibleLanes(gpu, snapshot);
      if (trend.lanesUnderLoad() != null && trend.lanesUnderLoad() < possible) {
        result.raise(
            FindingKind.PCIE_NARROW,
            Severity.DEGRADED,
            gpu.pci(),
            "under load the GPU's PCIe link is x"
                + trend.lanesUnderLoad()
                + ", and should be x"
                + possible,
            PcieLinkCheck.ADVICE);
      } else if (trend.lanesUnderLoad() != null && possible == 0) {
        result.cannotClear(gpu.pci(), "NVML does not say how wide " + gpu.pci() + "'s link can be");
      }
      PcieLinkCheck.replays(result, gpu.pci(), trend.rise(NvmlValue.PCIE_REPLAYS), thresholds);
      mig(gpu, result);
      GpuSpeeds.examine(gpu, snapshot, result);
    }
  }

  /** What the GPU can do, or the slot if that is less. */
  private static long possibleLanes(NvmlGpu gpu, Snapshot snapshot) {
    return snapshot.get(PciBus.class).at(gpu.pci()).map(PciDevice::link).stream()
        .mapToLong(PciDevice.Link::slotLanes)
        .filter(lanes -> lanes > 0)
        .reduce(gpu.get(NvmlValue.PCIE_MAX_WIDTH).orElse(0L), Math::min);
  }

  public static void recoveryAction(NvmlGpu gpu, CheckResult result) {
    if (gpu.has(NvmlValue.RECOVERY_ACTION)) {
      RecoveryAction.of(gpu.get(NvmlValue.RECOVERY_ACTION).orElseThrow()).raise(result, gpu.pci());
    }
  }

  /** For a saved reading, which cannot show how long a slowdown has lasted. */
  public static void slowdownNow(NvmlGpu gpu, CheckResult result) {
    long reasons = gpu.get(NvmlValue.CLOCK_EVENT_REASONS).orElse(0L) & GpuTrends.SLOWDOWN_REASONS;
    if (reasons != 0) {
      slowdown(gpu, reasons, "", result);
    }
  }

  private static void slowdown(NvmlGpu gpu, long reasons, String howLong, CheckResult result) {
    boolean hot = (reasons & GpuTrends.THERMAL) != 0;
    String cause =
        hot
            ? "heat"
            : (reasons & GpuTrends.POWER_BRAKE) != 0 ? "the power brake" : "a hardware slowdown";
    result.raise(
        FindingKind.GPU_SLOWDOWN,
        Severity.DEGRADED,
        gpu.pci(),
        cause + " has throttled the GPU's clocks" + howLong,
        hot
            ? "Check the fans, the airflow and the GPU's heat sink."
            : "Check the server's power supplies and the GPU's power cables.");
  }

  private static void mig(NvmlGpu gpu, CheckResult result) {
    boolean enabled = gpu.has(NvmlValue.MIG_MODE);
    if (enabled != gpu.has(NvmlValue.MIG_MODE_PENDING)) {
      result.raise(
          FindingKind.GPU_MIG,
          Severity.INFO,
          gpu.pci(),
          "MIG is "
              + (enabled ? "on, and will be off" : "off, and will be on")
              + " after the next reset",
          "Reset the GPU to apply the change, or undo it with 'nvidia-smi -mig'.");
    } else if (enabled) {
      result.raise(
          FindingKind.GPU_MIG,
          Severity.INFO,
          gpu.pci(),
          "MIG is on: jobs see its instances, not the whole GPU",
          "Nothing, if MIG is meant to be on.");
    }
  }
}
