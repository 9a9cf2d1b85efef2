package io.rackmedic.agent.simulated;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.Query;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.Secrets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * An optical cable in each of a host's ports, and the mlxlink and ethtool that read them. What they
 * print is model-written, after the two programs' sources.
 */
public final class SimulatedCables {
  /** One cable and its module, whose limits are -10.4 to 6 dBm and 80 degrees. */
  public static final class Cable {
    private final double[] light = {1.9, 2.1, 2.0, 1.7};
    private String serial;
    private int celsius = 52;
    private long errors;
    private boolean copper;
    private boolean plugged = true;

    private Cable(String serial) {
      this.serial = serial;
    }

    /** What a lane receives. They count from 1. */
    public void setLight(int lane, double dbm) {
      light[lane - 1] = dbm;
    }

    public void setTemperature(int next) {
      celsius = next;
    }

    /** Counts errors that were left after correction. Fewer than none is a reset. */
    public void addErrors(long more) {
      errors += more;
    }

    public void makeCopper() {
      copper = true;
    }

    public void unplug() {
      plugged = false;
    }

    /** Puts a sound one in its place. */
    public void replace(String newSerial) {
      serial = newSerial;
      plugged = true;
      Arrays.fill(light, 2);
    }

    public String serial() {
      return serial;
    }
  }

  private final SimulatedHost host;
  private final List<Cable> cables = new ArrayList<>();
  private final List<String> runs = new ArrayList<>();
  private boolean accessible = true;

  private SimulatedCables(SimulatedHost host) {
    this.host = host;
  }

  /** Gives each port that the host has a sound cable. */
  public static SimulatedCables install(SimulatedHost host) {
    var all = new SimulatedCables(host);
    for (int index = 0; host.files().exists(SimulatedPorts.folder(index) + "state"); index++) {
      String hash = Secrets.hash(host.name() + "/cable" + index).substring(0, 10);
      all.cables.add(new Cable("SIM" + hash.toUpperCase(Locale.ROOT)));
    }
    host.control().installTool("mlxlink", all::mlxlink);
    host.control().installTool("ethtool", all::ethtool);
    return all;
  }

  public Cable at(int index) {
    return cables.get(index);
  }

  /** Makes the port a RoCE port, whose interface is {@code eth} and its index. */
  public void useEthernet(int index) {
    host.files().put(SimulatedPorts.folder(index) + "link_layer", "Ethernet");
    host.files()
        .put(PciBus.DEVICES + SimulatedPorts.address(index) + "/net/eth" + index + "/type", 1);
  }

  /** In many VMs, and under Secure Boot, mlxlink cannot reach the adapter. */
  public void setAccessible(boolean reaches) {
    accessible = reaches;
  }

  /** The command lines so far. */
  public List<String> runs() {
    return List.copyOf(runs);
  }

  private Query.Answer mlxlink(Query query) {
    List<String> arguments = query.arguments();
    runs.add("mlxlink " + String.join(" ", arguments));
    if (arguments.size() != 5
        || !arguments.getFirst().equals("-d")
        || !arguments.containsAll(List.of("-m", "-c", "--json"))) {
      return new Query.Answer(1, "", "-E- Failed to parse arguments", "");
    }
    return portWhere(index -> SimulatedPorts.address(index).equals(arguments.get(1)))
        .filter(_ -> accessible && host.control().isPrivileged())
        .map(index -> new Query.Answer(0, Json.pretty(report(index)), "", ""))
        .orElse(new Query.Answer(1, "", "-E- Failed to open device: " + arguments.get(1), ""));
  }

  private Optional<Integer> portWhere(Predicate<Integer> wanted) {
    return IntStream.range(0, cables.size())
        .boxed()
        .filter(index -> host.files().exists(SimulatedPorts.folder(index) + "state"))
        .filter(wanted)
        .findFirst();
  }

  private boolean isUp(int index) {
    return host.files()
        .value(SimulatedPorts.folder(index) + "phys_state")
        .orElse("")
        .startsWith("5");
  }

  private long linkDowns(int index) {
    return host.files().number(SimulatedPorts.folder(index) + "counters/link_downed").orElse(0L);
  }

  private double[] received(int index) {
    return isUp(index) ? at(index).light : new double[] {-40, -40, -40, -40};
  }

  private Map<String, Object> report(int index) {
    Cable cable = at(index);
    boolean up = isUp(index);
    boolean measures = cable.plugged && !cable.copper;
    String light = Arrays.stream(received(index)).mapToObj(Double::toString).collect(joining(","));
    Map<String, String> module =
        Map.of(
            "Cable Type",
            cable.copper ? "Passive copper cable" : "Optical Module (separated)",
            "Vendor Name",
            cable.plugged ? "Simulated" : "N/A",
            "Vendor Part Number",
            cable.plugged ? "SIM-400G" : "N/A",
            "Vendor Serial Number",
            cable.plugged ? cable.serial : "N/A",
            "Temperature [C]",
            measures ? cable.celsius + " [-10..80]" : "N/A",
            "Rx Power Current [dBm]",
            measures ? light + " [-10.4..6]" : "N/A",
            "Tx Power Current [dBm]",
            measures ? "1.2,1.4,1.3,1.1 [-7.5..6]" : "N/A");
    Map<String, Object> counters =
        Map.of(
            "Effective Physical Errors",
            up ? Long.toString(cable.errors) : "N/A",
            "Effective Physical BER",
            up ? "15E-255" : "N/A",
            "Link Down Counter",
            up ? Long.toString(linkDowns(index)) : "N/A",
            "Raw Physical Errors Per Lane",
            Map.of("values", up ? List.of("4000", "3000", "2000", "1000") : List.of("N/A")));
    Map<String, Object> output =
        Map.of(
            "Operational Info",
            Map.of("State", up ? "Active" : "Polling", "Physical state", up ? "LinkUp" : "N/A"),
            "Module Info",
            module,
            "Physical Counters and BER Info",
            counters);
    return Map.of(
        "result", Map.of("output", output), "status", Map.of("code", 0, "message", "success"));
  }

  private Query.Answer ethtool(Query query) {
    List<String> arguments = query.arguments();
    runs.add("ethtool " + String.join(" ", arguments));
    if (arguments.size() != 2 || !List.of("-m", "-S").contains(arguments.getFirst())) {
      return new Query.Answer(1, "", "ethtool: bad command line argument(s)", "");
    }
    String interfaceFolder = "/net/" + arguments.getLast();
    return portWhere(index ->
            host.files().exists(PciBus.DEVICES + SimulatedPorts.address(index) + interfaceFolder))
        .map(index -> arguments.getFirst().equals("-S") ? statistics(index) : module(index))
        .orElse(new Query.Answer(1, "", "netlink error: No such device", ""));
  }

  private Query.Answer statistics(int index) {
    String text =
        """
        NIC statistics:
             rx_bits_phy: 900000000000000000
             rx_pcs_symbol_err_phy: %s
             rx_corrected_bits_phy: 10000
             link_down_events_phy: %s
        """
            .formatted(at(index).errors, linkDowns(index));
    return new Query.Answer(0, text, "", "");
  }

  private Query.Answer module(int index) {
    Cable cable = at(index);
    if (!cable.plugged || !host.control().isPrivileged()) {
      return new Query.Answer(1, "", "netlink error: Input/output error", "");
    }
    var fields = new LinkedHashMap<String, String>();
    fields.put("Identifier", "0x11 (QSFP28)");
    fields.put(
        "Transmitter technology",
        cable.copper ? "0xa0 (Copper cable unequalized)" : "0x00 (850 nm VCSEL)");
    fields.put("Vendor name", "Simulated");
    fields.put("Vendor PN", "SIM-400G");
    fields.put("Vendor SN", cable.serial);
    if (!cable.copper) {
      fields.put("Module temperature", degrees(cable.celsius));
      double[] light = received(index);
      for (int lane = 0; lane < light.length; lane++) {
        fields.put("Rcvr signal avg optical power(Channel " + (lane + 1) + ")", power(light[lane]));
      }
      fields.put("Module temperature high alarm threshold", degrees(80));
      fields.put("Module temperature low alarm threshold", degrees(-10));
      fields.put("Laser rx power high alarm threshold", power(6));
      fields.put("Laser rx power low alarm threshold", power(-10.4));
    }
    var text = new StringBuilder();
    fields.forEach((name, value) -> text.append("\t%-41s : %s\n".formatted(name, value)));
    return new Query.Answer(0, text.toString(), "", "");
  }

  private static String degrees(double celsius) {
    return String.format(
        Locale.ROOT, "%.2f degrees C / %.2f degrees F", celsius, celsius * 1.8 + 32);
  }

  private static String power(double dbm) {
    return String.format(Locale.ROOT, "%.4f mW / %.2f dBm", Math.pow(10, dbm / 10), dbm);
  }
}
