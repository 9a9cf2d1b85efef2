package io.rackmedic.agent.simulated;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One-port InfiniBand adapters, named mlx5_0 and up. */
public final class SimulatedPorts {
  public static final int MAJOR = 231;
  private static final List<String> COUNTERS =
      List.of(
          "port_rcv_data",
          "port_xmit_data",
          "port_rcv_packets",
          "port_xmit_packets",
          "port_xmit_wait",
          "link_downed",
          "symbol_error",
          "link_error_recovery",
          "port_rcv_errors",
          "port_rcv_remote_physical_errors",
          "port_xmit_discards",
          "local_link_integrity_errors",
          "excessive_buffer_overrun_errors");

  private final MemoryFiles files;
  private final SimulatedKernel kernel;
  private final String node;
  private int count;

  SimulatedPorts(MemoryFiles files, SimulatedKernel kernel, String node) {
    this.node = node;
    this.files = files;
    this.kernel = kernel;
  }

  public static String address(int index) {
    return String.format(Locale.ROOT, "0000:%02x:00.0", 0x1a + 0x10 * index);
  }

  public static String guid(String node, int index) {
    return Secrets.hash(node + "/" + index).substring(0, 16).replaceAll("(.{4})(?!$)", "$1:");
  }

  /** The port's folder in sysfs, with a slash. */
  public static String folder(int index) {
    return "/sys/class/infiniband/mlx5_" + index + "/ports/1/";
  }

  /** Adds active ports, with their modules and device nodes. */
  public void install(int ports) {
    count = ports;
    Stream.of("ib_core", "mlx5_core", "mlx5_ib", "ib_uverbs", "ib_umad").forEach(this::load);
    for (int index = 0; index < ports; index++) {
      kernel.addPciDevice(address(index), 0x15b3, 0x1021, 0x020700, "mlx5_core");
      String home = "/sys/class/infiniband/mlx5_" + index + "/";
      files.putLink(home + "device", address(index));
      files.put(home + "node_guid", guid(node, index));
      files.put(home + "hca_type", "MT4129");
      files.put(home + "fw_ver", "28.39.1002");
      files.put(folder(index) + "link_layer", "InfiniBand");
      files.put(folder(index) + "lid", "0x" + Integer.toHexString(16 + index));
      files.put(folder(index) + "sm_lid", "0x1");
      for (String counter : COUNTERS) {
        files.put(folder(index) + "counters/" + counter, 0);
      }
      bringUp(index);
      addNode("infiniband_verbs", "uverbs" + index, 192 + index);
      files.put("/sys/class/infiniband_verbs/uverbs" + index + "/ibdev", "mlx5_" + index);
      addNode("infiniband_mad", "umad" + index, index);
    }
  }

  public void load(String module) {
    kernel.load(
        module,
        switch (module) {
          case "ib_uverbs" -> Map.of("infiniband_verbs", MAJOR);
          case "ib_umad" -> Map.of("infiniband_mad", MAJOR);
          default -> Map.of();
        });
  }

  private void addNode(String sysfsClass, String name, int minor) {
    files.put("/sys/class/" + sysfsClass + "/" + name + "/dev", MAJOR + ":" + minor);
    kernel.makeNode("/dev/infiniband/" + name, MAJOR, minor);
  }

  public void bringUp(int index) {
    setState(index, "4: ACTIVE", "5: LinkUp", "400 Gb/sec (4X NDR)");
  }

  /** As a reset does. A port with no cable stays down. */
  void retrain(int index) {
    count(
        index,
        "link_downed",
        files.value(folder(index) + "state").orElse("").startsWith("1") ? 0 : 1);
  }

  public void pullCable(int index) {
    setState(index, "1: DOWN", "2: Polling", "10 Gb/sec (4X SDR)");
    count(index, "link_downed", 1);
  }

  public void setState(int index, String state, String physical, String rate) {
    files.put(folder(index) + "state", state);
    files.put(folder(index) + "phys_state", physical);
    files.put(folder(index) + "rate", rate);
  }

  public void count(int index, String counter, long more) {
    String file = folder(index) + "counters/" + counter;
    files.put(file, files.number(file).orElse(0L) + more);
  }

  /** Moves the traffic counters of the active ports. */
  void work(RandomGenerator random, Duration elapsed) {
    for (int index = 0; index < count; index++) {
      if (files.value(folder(index) + "state").orElse("").startsWith("4")) {
        long words = random.nextLong(4_000_000_000L, 9_000_000_000L) * elapsed.toSeconds();
        count(index, "port_rcv_data", words);
        count(index, "port_xmit_data", words);
        count(index, "port_rcv_packets", words / 1024);
        count(index, "port_xmit_packets", words / 1024);
      }
    }
  }
}
