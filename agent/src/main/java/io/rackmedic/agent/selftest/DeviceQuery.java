package io.rackmedic.agent.selftest;

import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.Cuda;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The facts that CUDA's deviceQuery sample prints. */
public final class DeviceQuery {
  /** By their numbers in {@code CUdevice_attribute}. */
  private static final Map<String, Integer> NUMBERS =
      Map.ofEntries(
          Map.entry("threadsPerBlock", 1),
          Map.entry("sharedBytesPerBlock", 8),
          Map.entry("constantBytes", 9),
          Map.entry("warpSize", 10),
          Map.entry("registersPerBlock", 12),
          Map.entry("clockKHz", 13),
          Map.entry("multiprocessors", 16),
          Map.entry("memoryClockKHz", 36),
          Map.entry("memoryBusBits", 37),
          Map.entry("l2Bytes", 38),
          Map.entry("threadsPerMultiprocessor", 39),
          Map.entry("copyEngines", 40),
          Map.entry("sharedBytesPerMultiprocessor", 81));

  private static final Map<String, Integer> FLAGS =
      Map.of(
          "concurrentKernels",
          31,
          "ecc",
          32,
          "unifiedAddressing",
          41,
          "managedMemory",
          83,
          "cooperativeLaunch",
          95);
  private static final List<String> COMPUTE_MODES =
      List.of("default", "exclusive", "prohibited", "exclusive-process");

  private DeviceQuery() {}

  public static Map<String, String> facts(Cuda cuda) throws IOException {
    var facts = new HashMap<String, String>();
    facts.put("name", cuda.name());
    facts.put("computeCapability", cuda.attribute(75) + "." + cuda.attribute(76));
    facts.put("cuda", cuda.driverVersion() / 1000 + "." + cuda.driverVersion() % 1000 / 10);
    facts.put("memoryBytes", Long.toString(cuda.memory().total()));
    facts.put("blockLimit", cuda.attribute(2) + "x" + cuda.attribute(3) + "x" + cuda.attribute(4));
    facts.put("gridLimit", cuda.attribute(5) + "x" + cuda.attribute(6) + "x" + cuda.attribute(7));
    facts.put(
        "computeMode",
        COMPUTE_MODES.get(Math.clamp(cuda.attribute(20), 0, COMPUTE_MODES.size() - 1)));
    for (Map.Entry<String, Integer> number : NUMBERS.entrySet()) {
      facts.put(number.getKey(), Integer.toString(cuda.attribute(number.getValue())));
    }
    for (Map.Entry<String, Integer> flag : FLAGS.entrySet()) {
      facts.put(flag.getKey(), cuda.attribute(flag.getValue()) == 0 ? "no" : "yes");
    }
    return facts;
  }

  /** As in 90 for 9.0. */
  public static int capability(Cuda cuda) throws IOException {
    return 10 * cuda.attribute(75) + cuda.attribute(76);
  }

  public static int multiprocessors(Cuda cuda) throws IOException {
    return cuda.attribute(requireNonNull(NUMBERS.get("multiprocessors")));
  }
}
