package io.rackmedic.agent.nvidia;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.text.Texts;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** NVLinks and the NVSwitch fabric. */
public record NvlinkCheck(Map<Threshold, Integer> thresholds) implements Check {
  private static final long FABRIC_COMPLETE = 3;
  private static final Map<NvmlValue, Threshold> ERRORS =
      new EnumMap<>(
          Map.of(
              NvmlValue.NVLINK_RECOVERIES,
              Threshold.NVLINK_RECOVERIES,
              NvmlValue.NVLINK_REPLAYS,
              Threshold.NVLINK_REPLAYS,
              NvmlValue.NVLINK_CRC_ERRORS,
              Threshold.NVLINK_CRC_ERRORS));

  @Override
  public String name() {
    return "nvlink";
  }

  /** For the baseline. */
  public static Map<String, Integer> activeLinks(Snapshot snapshot) {
    return snapshot.find(NvmlReading.class).stream()
        .flatMap(nvml -> nvml.gpus().stream())
        .filter(gpu -> gpu.activeNvlinks() > 0)
        .collect(Collectors.toMap(NvlinkCheck::key, NvmlGpu::activeNvlinks));
  }

  private static String key(NvmlGpu gpu) {
    return Baseline.Count.NVLINKS.keyFor(gpu.pci());
  }

  static boolean isRegistered(NvmlGpu gpu) {
    return gpu.get(NvmlValue.FABRIC_STATE).orElse(0L) == FABRIC_COMPLETE;
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    List<NvmlGpu> gpus =
        NvmlReading.readable(
            snapshot, result, NvmlValue.NVLINKS_ACTIVE, NvmlValue.FABRIC_STATE, NvmlValue.MIG_MODE);
    for (NvmlGpu gpu : gpus) {
      // From Hopper on, the links stay up under MIG.
      if ((!hasLinksOff(gpu) || gpu.activeNvlinks() > 0)
          && !mayLackPeer(gpus, snapshot.get(PciBus.class))
          && !gpu.failed().contains(NvmlValue.NVLINKS_ACTIVE)) {
        links(gpu, gpus, snapshot, result);
      }
      if (ERRORS.keySet().stream().anyMatch(gpu.failed()::contains)) {
        // Under a name of its own, so that it does not hide the state of the links.
        result.cannotTell(
            new BlindSpot(
                "nvlink-counters",
                gpu.pci(),
                "NVML does not give the error counters of " + gpu.pci() + "'s NVLinks"));
      }
      NvmlReading.Trend trend = snapshot.get(NvmlReading.class).trendOf(gpu);
      String errors =
          ERRORS.entrySet().stream()
              .flatMap(error ->
                  error.getValue().exceededBy(trend.rise(error.getKey()), thresholds).stream())
              .collect(joining("; "));
      if (!errors.isEmpty()) {
        result.raise(
            FindingKind.NVLINK_ERRORS,
            Severity.DEGRADED,
            gpu.pci(),
            errors,
            "Reset the GPUs when the node is next idle. If it goes on, have the NVLink hardware"
                + " inspected.");
      }
      if (!hasLinksOff(gpu)) {
        fabric(gpu, result);
      }
    }
  }

  /** MIG takes a GPU out of the fabric, and may switch its links off. */
  private static boolean hasLinksOff(NvmlGpu gpu) {
    return gpu.has(NvmlValue.MIG_MODE) || gpu.failed().contains(NvmlValue.MIG_MODE);
  }

  /** With no switch between them, a link is also down when the GPU at its other end has left. */
  private static boolean mayLackPeer(List<NvmlGpu> gpus, PciBus bus) {
    return !bus.hasNvswitches()
        && (gpus.stream().anyMatch(gpu -> gpu.has(NvmlValue.MIG_MODE))
            || bus.gpus().stream().anyMatch(PciDevice::isPassedThrough));
  }

  /**
   * Unused links are normal, as on a card with no bridge. Behind NVSwitches all GPUs are wired
   * alike.
   */
  private static void links(NvmlGpu gpu, List<NvmlGpu> all, Snapshot snapshot, CheckResult result) {
    int had = snapshot.baseline().most().getOrDefault(key(gpu), 0);
    int peers =
        snapshot.get(PciBus.class).hasNvswitches()
            ? all.stream().mapToInt(NvmlGpu::activeNvlinks).max().orElse(0)
            : 0;
    if (gpu.activeNvlinks() < Math.max(had, peers)) {
      result.raise(
          FindingKind.NVLINK_DOWN,
          // No job on a MIG instance can use them.
          hasLinksOff(gpu) ? Severity.DEGRADED : Severity.FAILED,
          gpu.pci(),
          Texts.count(gpu.activeNvlinks(), "NVLink")
              + " up; "
              + (had >= peers
                  ? "this GPU had " + had + " before"
                  : "the node's other GPUs have " + peers),
          "Drain the node and reset its GPUs. If the links stay down, have the NVLink hardware"
              + " inspected.");
    }
  }

  /** State 0 means that there is no fabric, and the status means nothing until state 3. */
  public static void fabric(NvmlGpu gpu, CheckResult result) {
    long state = gpu.get(NvmlValue.FABRIC_STATE).orElse(0L);
    long health = gpu.get(NvmlValue.FABRIC_HEALTH).orElse(0L);
    String advice =
        "CUDA cannot use the fabric. Look at Fabric Manager's log, /var/log/fabricmanager.log.";
    if (state != 0 && state != FABRIC_COMPLETE) {
      result.raise(
          FindingKind.FABRIC_NOT_READY,
          Severity.FAILED,
          gpu.pci(),
          "its registration with the fabric "
              + (state == 1 ? "has not started" : "is still in progress"),
          advice);
    } else if (state != 0 && (gpu.has(NvmlValue.FABRIC_STATUS) || health == 2)) {
      result.raise(
          FindingKind.FABRIC_NOT_READY,
          Severity.FAILED,
          gpu.pci(),
          health == 2
              ? "NVML says that its fabric is unhealthy"
              : "its registration with the fabric failed",
          advice);
    } else if (state != 0 && health == 3) {
      result.raise(
          FindingKind.FABRIC_NOT_READY,
          Severity.DEGRADED,
          gpu.pci(),
          "NVML says that its fabric has limited capacity",
          "Look for links that are down, and at Fabric Manager's log.");
    } else if (state != 0 && health == 0) {
      troubleIn(gpu.get(NvmlValue.FABRIC_HEALTH_MASK).orElse(0L))
          .ifPresent(trouble ->
              result.raise(
                  FindingKind.FABRIC_NOT_READY,
                  Severity.DEGRADED,
                  gpu.pci(),
                  "NVML says that its fabric " + trouble,
                  "Look for links that are down, and at Fabric Manager's log."));
    }
  }

  /**
   * In each pair of bits 1 means yes. The two recoveries that the mask also shows end by
   * themselves.
   */
  private static Optional<String> troubleIn(long mask) {
    if ((mask >> 4 & 3) == 1) {
      return Optional.of("has an unhealthy route");
    }
    if ((mask >> 8 & 15) > 1) {
      return Optional.of("is wrongly configured");
    }
    return Optional.of("has degraded bandwidth").filter(_ -> (mask & 3) == 1);
  }
}
