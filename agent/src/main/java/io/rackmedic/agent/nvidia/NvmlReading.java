package io.rackmedic.agent.nvidia;

import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.MissingReadingException;
import io.rackmedic.agent.sense.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What NVML said, or why it was not asked.
 *
 * @param sample null if it was not asked
 */
public record NvmlReading(@Nullable NvmlSample sample, String whyNot, Map<String, Trend> trends) {
  /**
   * What the samples so far show of one GPU.
   *
   * @param slowdownReasons those that have been sustained, or 0
   * @param lanesUnderLoad set if the PCIe link was narrow when the GPU was last busy
   * @param speedUnderLoad set once the GPU has been busy
   */
  public record Trend(
      Map<NvmlValue, Long> lastHour,
      long slowdownReasons,
      @Nullable Long lanesUnderLoad,
      @Nullable PcieSpeed speedUnderLoad) {
    long rise(NvmlValue counter) {
      return lastHour.getOrDefault(counter, 0L);
    }
  }

  Trend trendOf(NvmlGpu gpu) {
    return requireNonNull(trends.get(gpu.pci()));
  }

  /** For when it has no GPUs to show. */
  public String whyUnread() {
    return "NVML cannot be read: " + (sample == null ? whyNot : NvmlCode.describe(sample.code()));
  }

  public List<NvmlGpu> gpus() {
    return sample == null ? List.of() : sample.gpus();
  }

  /** The GPUs for a check to judge, with a blind spot for whatever of these values is unread. */
  static List<NvmlGpu> readable(Snapshot snapshot, CheckResult result, NvmlValue... needed) {
    if (!isExpected(snapshot)) {
      return List.of();
    }
    NvmlReading reading = snapshot.get(NvmlReading.class);
    if (reading.sample == null || reading.sample.code() != NvmlCode.SUCCESS) {
      throw new MissingReadingException(reading.whyUnread());
    }
    for (NvmlGpu gpu : reading.gpus()) {
      if (gpu.code() != NvmlCode.SUCCESS) {
        result.cannotTell(
            gpu.pci(), "NVML cannot read " + gpu.pci() + ": " + NvmlCode.describe(gpu.code()));
      } else if (Stream.of(needed).anyMatch(gpu.failed()::contains)) {
        result.cannotTell(gpu.pci(), "NVML returns errors for some values of " + gpu.pci());
      }
    }
    return reading.gpus().stream().filter(gpu -> gpu.code() == NvmlCode.SUCCESS).toList();
  }

  /**
   * Adds a blind spot for each unread GPU that the check has raised nothing about. Where being
   * unread is the finding, a blind spot would keep it from ever causing a repair.
   */
  static void noteOtherUnreadGpus(Snapshot snapshot, CheckResult result) {
    var unread = new CheckResult(result.check());
    readable(snapshot, unread);
    unread.blindSpots().stream()
        .filter(spot ->
            result.findings().stream().noneMatch(finding -> finding.device().equals(spot.device())))
        .forEach(result::cannotTell);
  }

  /** Whether the node has a GPU that NVML should be able to see. */
  static boolean isExpected(Snapshot snapshot) {
    return snapshot.find(NvidiaDriver.class).filter(driver -> !driver.gpus().isEmpty()).isPresent()
        || !snapshot.get(PciBus.class).serving(PciDevice.Kind.NVIDIA_GPU).isEmpty();
  }
}
