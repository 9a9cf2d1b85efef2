package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;

/** Finds the GPUs that are {@link Unresponsive}. */
public final class UnresponsiveGpuCheck implements Check {
  @Override
  public String name() {
    return "gpu-answers";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    snapshot
        .get(EarlierAnswers.class)
        .unresponsive()
        .forEach((pci, state) -> {
          if (stillFails(pci, snapshot)) {
            raise(pci, state, result);
          }
        });
    if (!result.findings().isEmpty()
        && snapshot
            .find(NvmlReading.class)
            .filter(reading -> !reading.gpus().isEmpty())
            .isEmpty()) {
      return;
    }
    NvmlReading.noteOtherUnreadGpus(snapshot, result);
  }

  /**
   * A new NVML process opens every GPU, so the one that is unresponsive can make all of it hang or
   * fail. That is no sign of its recovery.
   */
  private static boolean stillFails(String pci, Snapshot snapshot) {
    NvmlSample sample = snapshot.find(NvmlReading.class).map(NvmlReading::sample).orElse(null);
    return sample == null
        ? snapshot.hangs(NvmlReading.class)
        : sample.code() == NvmlCode.UNKNOWN_ERROR
            || sample.gpus().stream()
                .anyMatch(gpu -> gpu.pci().equals(pci) && Unresponsive.isShownBy(gpu));
  }

  private static void raise(String pci, Unresponsive state, CheckResult result) {
    String symptom =
        state.hangs()
            ? "NVML calls for this GPU do not return"
            : "NVML gives \"Unknown Error\" for this GPU";
    result.raise(
        FindingKind.GPU_UNRESPONSIVE,
        state.lasting() ? Severity.FAILED : Severity.DEGRADED,
        pci,
        symptom
            + ", while other GPUs answer"
            + (state.lasting()
                ? "; this has lasted over " + Durations.format(Unresponsive.LASTING)
                : ""),
        "If it lasts, drain the node and reset the GPU. If it comes back, send the vendor a"
            + " 'rackmedic capture'.");
  }
}
