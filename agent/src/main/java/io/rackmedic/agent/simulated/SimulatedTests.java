package io.rackmedic.agent.simulated;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Stand-ins for perftest, ibping, smpquery and the tests of the GPUs, which print what the
 * simulated hardware would give.
 */
public final class SimulatedTests {
  private static final double DEFAULT_SHARE = 0.96;

  private final MemoryFiles files;
  private final Map<String, Double> shares = new HashMap<>();
  private final Map<String, String> switches = new HashMap<>();
  private final SimulatedGpuTests gpus;
  private int switchPort;

  SimulatedTests(MemoryFiles files, SimulatedControl control, String node) {
    this.files = files;
    gpus =
        new SimulatedGpuTests(
            node, () -> shares.values().stream().reduce(DEFAULT_SHARE, Math::min));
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
    control.installAnswering(Launch.OWN_JAVA, gpus::answer);
    control.installAnswering("smpquery", this::farEnd);
  }

  /** Makes an adapter reach only this share of its rate. */
  public void throttle(String device, double share) {
    shares.put(device, share);
  }

  public SimulatedGpuTests gpus() {
    return gpus;
  }

  /** Plugs an adapter into a switch. All of a node's adapters have the same port there. */
  public void cable(String device, String toSwitch, int port) {
    switches.put(device, toSwitch);
    switchPort = port;
  }

  private String farEnd(List<String> arguments) {
    String name = switches.get(arguments.get(1));
    if (name == null) {
      return "smpquery: iberror: failed";
    }
    return arguments.contains("nodedesc")
        ? "Node Description:........" + name
        : "Guid:........0x"
            + Secrets.hash(name).substring(0, 16)
            + "\nLocalPort:........"
            + switchPort;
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
}
