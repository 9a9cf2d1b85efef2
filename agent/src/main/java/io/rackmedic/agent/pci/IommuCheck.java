package io.rackmedic.agent.pci;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.List;

/**
 * Finds an IOMMU that translates the GPUs' DMA on x86 bare metal. That breaks or slows their
 * traffic with peers on some boards and not on others, so it is only information.
 */
public final class IommuCheck implements Check {
  @Override
  public String name() {
    return "iommu";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    PciSetup setup = snapshot.get(PciSetup.class);
    List<String> translated = requireNonNullElse(setup.translated(), List.of());
    if (setup.platform() == Platform.X86_BARE_METAL && setup.hasPeers() && !translated.isEmpty()) {
      result.raise(
          FindingKind.IOMMU_TRANSLATING,
          Severity.INFO,
          "iommu",
          "the IOMMU translates the DMA of "
              + Texts.count(translated.size(), "GPU")
              + ": "
              + String.join(", ", translated),
          "If jobs on several GPUs hang or are slow, add 'iommu=pt' to the kernel's command line"
              + " and reboot.");
    }
  }
}
