package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.PciAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Learns from a saved log which PCI devices are GPUs, and which bridges lead to them. */
final class LoggedBus {
  private static final int MAX_DEVICES = 256;
  private static final List<String> GPU_DRIVERS = List.of("nvidia ", "amdgpu ", "NVRM: ");

  /** NVIDIA's display and 3D controllers, and AMD's accelerators. */
  private static final Pattern LISTED_GPU =
      Pattern.compile(
          "\\[(?:10de:\\w{4}] type 00 class 0x03|1002:\\w{4}] type 00 class 0x(?:12|038))");

  private static final Pattern BRIDGE =
      Pattern.compile("PCI bridge to \\[bus (\\p{XDigit}{2})(?:-(\\p{XDigit}{2}))?]");

  private record Buses(int first, int last) {}

  private final Set<String> gpus = new HashSet<>();
  private final Map<String, Buses> bridges = new HashMap<>();
  private final Set<String> recoveredAboveGpus = new HashSet<>();
  private boolean listsDevices;
  private boolean gpuInRecovery;

  void take(String message) {
    if (message.startsWith("pci ")) {
      takeListing(message);
    } else if (message.startsWith("pcieport ")) {
      takeRecovery(message);
    } else if (LogPattern.startsWithAny(message, GPU_DRIVERS) && !Xids.isXid(message)) {
      gpuInRecovery |= message.contains("can't recover") || message.contains("detected callback");
      if (gpus.size() < MAX_DEVICES && !isAboutKnownGpu(message)) {
        LoggedAddress.in(message).ifPresent(gpus::add);
      }
    }
  }

  /** Only a GPU logs an Xid. */
  void take(LogMatch hit) {
    if (hit.code() != null
        && !Xids.isOfSwitch(hit.rule())
        && gpus.size() < MAX_DEVICES
        && !gpus.contains(hit.device())
        && PciAddress.isValid(hit.device())) {
      gpus.add(hit.device());
    }
  }

  /** Spares a storm the search for an address. */
  private boolean isAboutKnownGpu(String message) {
    int start = message.indexOf(' ') + 1;
    int end = message.indexOf(": ", start);
    return message.indexOf('.') < 0 || (end > 0 && gpus.contains(message.substring(start, end)));
  }

  private void takeListing(String message) {
    if (message.contains("] type 0")) {
      listsDevices = true;
      if (gpus.size() < MAX_DEVICES && LISTED_GPU.matcher(message).find()) {
        LoggedAddress.in(message).ifPresent(gpus::add);
      }
    } else if (message.contains("PCI bridge to") && bridges.size() < MAX_DEVICES) {
      Matcher range = BRIDGE.matcher(message);
      if (range.find()) {
        var buses =
            new Buses(
                Integer.parseInt(range.group(1), 16),
                Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)), 16));
        LoggedAddress.in(message).ifPresent(bridge -> bridges.put(bridge, buses));
      }
    }
  }

  /** The kernel asks each driver behind a bridge to recover, and then gives the bridge's result. */
  private void takeRecovery(String message) {
    if (gpuInRecovery && message.contains("evice recovery ")) {
      gpuInRecovery = false;
      if (recoveredAboveGpus.size() < MAX_DEVICES) {
        LoggedAddress.in(message).ifPresent(recoveredAboveGpus::add);
      }
    }
  }

  Devices devices() {
    var above = new HashSet<>(recoveredAboveGpus);
    bridges.forEach((bridge, buses) -> {
      if (gpus.stream()
          .anyMatch(gpu -> LoggedAddress.isBehind(gpu, bridge, buses.first(), buses.last()))) {
        above.add(bridge);
      }
    });
    return new Devices(Set.copyOf(gpus), above, listsDevices, Set.of(), null);
  }
}
