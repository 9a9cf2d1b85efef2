package io.rackmedic.agent.simulated;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Stand-ins for perftest, ibping and the GPU self-test, which print what the simulated hardware
 * would give.
 */
public final class SimulatedTests {
  private static final double DEFAULT_SHARE = 0.96;

  private final MemoryFiles files;
  private final Map<String, Double> shares = new HashMap<>();
  private final Map<String, String> gpuFaults = new HashMap<>();

  SimulatedTests(MemoryFiles files, SimulatedControl control) {
    this.files = files;
    for (String operation : List.of("write", "read")) {
      control.installAnswering("ib_" + operation + "_bw", this::bandwidth);
      control.installAnswering(
          "ib_" + operation + "_lat",
          _ ->
              " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec]\n"
                  + " 2 1000 1.41 4.02 1.52 1.55");
    }
    control.installAnswering(
        "ibping",
        _ ->
"""
--- simulated ibping statistics ---
20 packets transmitted, 20 received, 0% packet loss, time 2 ms
rtt min/avg/max = 0.020/0.041/0.090 ms
""");
    control.installAnswering(
        Launch.OWN_JAVA, arguments -> SelfTest.RESULT + Json.write(selfTest(arguments.get(1))));
  }

  /** Makes an adapter reach only this share of its rate. */
  public void throttle(String device, double share) {
    shares.put(device, share);
  }

  public void failGpu(String pci, String fault) {
    gpuFaults.put(pci, fault);
  }

  public void mendGpu(String pci) {
    gpuFaults.remove(pci);
  }

  private String bandwidth(List<String> arguments) {
    if (!arguments.contains("-d")) {
      return "Usage: a simulated perftest";
    }
    String device = arguments.get(arguments.indexOf("-d") + 1);
    double rate =
        files
            .value("/sys/class/infiniband/" + device + "/ports/1/rate")
            .map(text -> Double.parseDouble(Texts.words(text).getFirst()))
            .orElse(0.0);
    return String.format(
        Locale.ROOT,
        " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
            + " 65536 100000 0.00 %.2f 0.7",
        rate * shares.getOrDefault(device, DEFAULT_SHARE));
  }

  private TestResult selfTest(String pci) {
    String fault = gpuFaults.get(pci);
    TestResult result =
        new TestResult(
            TestKind.GPU.word(),
            pci,
            fault == null ? TestVerdict.PASSED : TestVerdict.FAILED,
            "simulated: " + requireNonNullElse(fault, "nothing was wrong"),
            Map.of(),
            Map.of(
                "name",
                SimulatedGpus.MODEL,
                "computeCapability",
                "9.0",
                "multiprocessors",
                "132",
                "ecc",
                "yes",
                "cuda",
                "12.4"),
            null);
    return fault != null
        ? result
        : result
            .with(Figure.TESTED_BYTES, 70 * 0x1p30)
            .with(Figure.DEVICE_TO_DEVICE, 3000)
            .with(Figure.HOST_TO_DEVICE, 50)
            .with(Figure.DEVICE_TO_HOST, 50);
  }
}
