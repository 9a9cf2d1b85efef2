package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.GpuMemoryCheck;
import io.rackmedic.agent.nvidia.GpuStateCheck;
import io.rackmedic.agent.nvidia.NvlinkCheck;
import io.rackmedic.agent.pci.GpuMemoryRules;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** What nvidia-smi printed of one GPU, judged by the rules for a running node. */
final class SavedGpu {
  /** The device where an excerpt has lost the address. */
  static final String UNNAMED = "nvidia";

  /** One or two values can fail on a sound GPU, as a fan's speed or the power does. */
  private static final int ERRORS_OF_A_DEAD_GPU = 3;

  private final String pci;
  private final Map<NvmlValue, Long> values = new EnumMap<>(NvmlValue.class);
  private int errors;

  SavedGpu(String pci) {
    this.pci = pci;
  }

  /** Starts on a GPU. A later reading replaces an earlier one only if that showed no trouble. */
  static SavedGpu next(Map<String, SavedGpu> gpus, String pci) {
    var gpu = new SavedGpu(pci);
    SavedGpu earlier = gpus.get(pci);
    if (earlier == null ? gpus.size() < OutputReader.MOST_DEVICES : !earlier.isTroubled()) {
      gpus.put(pci, gpu);
    }
    return gpu;
  }

  static boolean judge(Collection<SavedGpu> gpus, CheckResult result) {
    gpus.forEach(gpu -> gpu.judge(result));
    return gpus.stream().anyMatch(gpu -> gpu.errors > 0 || !gpu.values.isEmpty());
  }

  void set(NvmlValue value, long number) {
    values.put(value, number);
  }

  /** An excerpt without addresses runs several GPUs together, so a sound value hides no other. */
  void setKeepingTrouble(NvmlValue value, long number, long sound) {
    values.merge(value, number, (earlier, later) -> later == sound ? earlier : later);
  }

  void addBits(NvmlValue value, long bits) {
    values.merge(value, bits, (earlier, later) -> earlier | later);
  }

  void add(NvmlValue value, long number) {
    values.merge(value, number, Long::sum);
  }

  void addErrors(int count) {
    errors = Math.min(errors + count, 1000);
  }

  private boolean isTroubled() {
    var result = new CheckResult("");
    judge(result);
    return !result.blindSpots().isEmpty()
        || result.findings().stream().anyMatch(Finding::isOpenFault);
  }

  private void judge(CheckResult result) {
    var gpu =
        new NvmlGpu(pci, NvmlCode.SUCCESS, null, null, null, null, null, values, Set.of(), null);
    if (errors >= ERRORS_OF_A_DEAD_GPU) {
      result.raise(
          FindingKind.GPU_UNRESPONSIVE,
          Severity.FAILED,
          pci,
          "nvidia-smi shows errors in place of " + errors + " of the GPU's values",
          "Drain the node, and reset the GPU or reboot. The kernel log may name the cause.");
    } else if (errors > 0) {
      result.cannotTell(
          pci, "nvidia-smi could not read a value of " + pci + ", which may pass; run it again");
    }
    long uncorrected = gpu.get(NvmlValue.ECC_UNCORRECTED).orElse(0L);
    GpuMemoryRules.uncorrectable(result, pci, uncorrected, 0, Severity.DEGRADED);
    if (uncorrected > 0) {
      result.cannotTell(
          pci,
          "one reading cannot show whether the memory errors of "
              + pci
              + " are recent; give triage the kernel log too");
    }
    GpuMemoryCheck.badMemory(gpu, result);
    GpuStateCheck.recoveryAction(gpu, result);
    GpuStateCheck.slowdownNow(gpu, result);
    NvlinkCheck.fabric(gpu, result);
    long lanes = gpu.get(NvmlValue.PCIE_WIDTH).orElse(Long.MAX_VALUE);
    long possible = gpu.get(NvmlValue.PCIE_MAX_WIDTH).orElse(0L);
    if (lanes < possible && gpu.isBusy()) {
      Lspci.narrowInUnknownSlot(pci, lanes, possible, true, result);
    }
  }
}
