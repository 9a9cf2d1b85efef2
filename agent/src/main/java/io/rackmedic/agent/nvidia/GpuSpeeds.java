package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.pci.PciSetup;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges the speed of the GPUs' PCIe links under load. */
final class GpuSpeeds {
  private GpuSpeeds() {}

  /**
   * A BIOS that holds every slot one generation down may have been set so on purpose. In a guest,
   * only the other GPUs tell what the slot should allow.
   */
  static void examine(NvmlGpu gpu, Snapshot snapshot, CheckResult result) {
    NvmlReading reading = snapshot.get(NvmlReading.class);
    PcieSpeed speed = reading.trendOf(gpu).speedUnderLoad();
    if (speed == null || !speed.isSlow()) {
      return;
    }
    boolean knowsSlot =
        snapshot
            .find(PciSetup.class)
            .map(setup -> setup.knowsSlot(speed))
            .orElse(speed.knowsSlot());
    boolean othersAreFaster =
        reading.trends().values().stream()
            .flatMap(trend -> Stream.ofNullable(trend.speedUnderLoad()))
            .anyMatch(other -> other.card() == speed.card() && other.current() > speed.current());
    if (knowsSlot || othersAreFaster) {
      boolean sure = knowsSlot && (othersAreFaster || speed.possible() - speed.current() > 1);
      result.raise(
          FindingKind.PCIE_SLOW,
          sure ? Severity.DEGRADED : Severity.INFO,
          gpu.pci(),
          "under load the GPU's PCIe link runs at " + speed.describe(),
          speed.advice());
    }
  }

  /**
   * The generation that the slowest GPU's link reaches under load. For a GPU that has not been busy
   * yet, that is taken to be what both ends can do.
   */
  static Optional<Integer> slowest(Snapshot snapshot) {
    PciSetup setup = snapshot.find(PciSetup.class).orElse(null);
    Map<String, NvmlReading.Trend> trends =
        snapshot.find(NvmlReading.class).map(NvmlReading::trends).orElse(Map.of());
    if (setup == null) {
      return Optional.empty();
    }
    List<Integer> known =
        setup.gpus().stream()
            .flatMap(gpu ->
                Optional.ofNullable(trends.get(gpu))
                    .map(NvmlReading.Trend::speedUnderLoad)
                    .map(PcieSpeed::current)
                    .or(() ->
                        Optional.ofNullable(setup.speeds().get(gpu))
                            .filter(speed -> setup.knowsSlot(speed) || !speed.isSlow())
                            .map(PcieSpeed::possible))
                    .stream())
            .toList();
    return known.size() < setup.gpus().size()
        ? Optional.empty()
        : known.stream().min(Comparator.naturalOrder());
  }
}
