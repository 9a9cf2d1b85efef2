package io.rackmedic.agent.pci;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.List;

/** Finds GPUs that no longer answer on the bus, or are gone from it. */
public final class GpuPresenceCheck implements Check {
  @Override
  public String name() {
    return "gpu-presence";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    PciBus bus = snapshot.get(PciBus.class);
    for (PciDevice gpu : bus.gpus()) {
      if (Boolean.FALSE.equals(gpu.answers())) {
        result.raise(
            FindingKind.GPU_LOST,
            Severity.FAILED,
            gpu.address(),
            "the device does not answer on the PCI bus: its configuration space reads all ones",
            GpuAdvice.LOST);
      }
    }
    List<String> gone =
        snapshot.baseline().gpus().stream().filter(address -> !bus.holds(address)).toList();
    if (bus.gpus().size() < snapshot.baseline().gpus().size()) {
      gone.forEach(address ->
          result.raise(
              FindingKind.GPU_LOST,
              Severity.FAILED,
              address,
              "the GPU is gone from the PCI bus: the node had "
                  + Texts.count(snapshot.baseline().gpus().size(), "GPU")
                  + " and now has "
                  + bus.gpus().size(),
              "Power-cycle the node, and have the GPU checked if it is still missing. If it was"
                  + " removed on purpose, run 'rackmedic accept NODE gpu-lost'."));
    }
    bus.unidentified()
        .forEach(address ->
            result.cannotTell(
                address, "cannot read the vendor or class of the PCI device " + address));
  }
}
