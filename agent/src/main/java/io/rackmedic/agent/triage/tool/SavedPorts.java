package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.rdma.PhysicalState;
import io.rackmedic.agent.rdma.PortRate;
import io.rackmedic.agent.rdma.PortState;
import io.rackmedic.agent.rdma.PortStateCheck;
import io.rackmedic.agent.rdma.RailDownCheck;
import io.rackmedic.agent.rdma.Rails;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges listed ports by the checks for a node that has no past. */
final class SavedPorts {
  private static final Pattern RATE = Pattern.compile("\\d{1,5}(?:\\.\\d)?");
  private static final Set<String> VIRTUAL_FUNCTIONS =
      Set.of("MT4100", "MT4116", "MT4118", "MT4120", "MT4122", "MT4124", "MT4126");
  private static final int MOST_FUNCTIONS_OF_A_CARD = 2;

  /** ibv_devinfo gives no rate, so all of its ports count as equally fast. */
  private static final PortRate SOME_RATE = new PortRate(1, 0);

  private static final int FULL_SET = 8;

  private SavedPorts() {}

  static void judge(List<PortListing.Listed> listed, CheckResult result) {
    List<RdmaPort> ports = listed.stream().map(port -> read(port, listed)).toList();
    var rdma = new RdmaPorts(ports.stream().map(RdmaPort::adapter).toList(), ports);
    Snapshot snapshot = new Snapshot(Map.of(), Duration.ZERO, Baseline.EMPTY).with(rdma);
    var states = new CheckResult(result.check());
    new PortStateCheck().examine(snapshot, states);
    states
        .findings()
        .forEach(finding ->
            result.raise(
                finding.withRemark(
                    "judged by the " + Texts.count(ports.size(), "port") + " in the text")));
    states.blindSpots().forEach(result::cannotTell);
    var down = new CheckResult(result.check());
    new RailDownCheck().examine(snapshot, down);
    List<RdmaPort> rails = Rails.of(rdma).ports();
    judgeDownRails(down.findings(), rails.size(), result);
    if (!rails.isEmpty()) {
      judgeSlowRails(rdma.serving(), rails, result);
    }
  }

  /** A running node would remember which ports were up. Here only their number can tell. */
  private static void judgeDownRails(List<Finding> down, int active, CheckResult result) {
    int all = active + down.size();
    for (Finding rail : down) {
      if (isBrokenSet(active, all)) {
        result.raise(
            FindingKind.RAIL_DOWN,
            Severity.DEGRADED,
            rail.device(),
            "the port is DOWN, while " + active + " of " + all + " like ports are active",
            "Check the cable and the switch port, unless this port was never cabled.");
      } else {
        result.raise(rail);
        if (active < FULL_SET && all > FULL_SET / 2) {
          result.cannotTell(
              rail.device(), "the text cannot show whether " + rail.device() + " is a spare");
        }
      }
    }
  }

  private static void judgeSlowRails(
      List<RdmaPort> ports, List<RdmaPort> rails, CheckResult result) {
    RdmaPort usual = rails.getFirst();
    List<RdmaPort> slow =
        ports.stream()
            .filter(port ->
                port.isActive()
                    && port.isInfiniBand() == usual.isInfiniBand()
                    && Objects.equals(port.adapter().model(), usual.adapter().model())
                    && port.gbps() < usual.gbps())
            .toList();
    for (RdmaPort port : slow) {
      result.raise(
          FindingKind.PORT_SLOW,
          isBrokenSet(rails.size(), rails.size() + slow.size()) ? Severity.DEGRADED : Severity.INFO,
          port.name(),
          String.format(
              Locale.ROOT,
              "the port runs at %.0f Gb/s, and %s of its model at %.0f",
              port.gbps(),
              Texts.count(rails.size(), "port"),
              usual.gbps()),
          "Reseat or replace the cable, unless this port is on a slower network, as for storage.");
    }
  }

  /** Nodes are built with four or eight rails, and nobody cables three quarters of them. */
  private static boolean isBrokenSet(int sound, int all) {
    return (all == FULL_SET || all == FULL_SET / 2) && 4 * sound >= 3 * all;
  }

  private static RdmaPort read(PortListing.Listed port, List<PortListing.Listed> all) {
    Map<String, String> fields = port.fields();
    String model = modelOf(port);
    // In a VM the virtual functions are all that the host has.
    boolean ofGuests =
        VIRTUAL_FUNCTIONS.contains(model)
            && all.stream()
                .anyMatch(other ->
                    other.fields().containsKey("state")
                        && !VIRTUAL_FUNCTIONS.contains(modelOf(other)))
            && !isActive(port);
    Matcher rate = RATE.matcher(fields.getOrDefault("rate", ""));
    String layer = fields.get("link layer");
    return new RdmaPort(
        new Adapter(
            port.adapter(),
            addressOf(port, all),
            ofGuests ? PciDevice.Role.VIRTUAL_FUNCTION : PciDevice.Role.NORMAL,
            model,
            fields.get("board id"),
            null,
            null,
            List.of(port.number())),
        port.number(),
        stateOf(port),
        Stream.of(PhysicalState.values())
            .filter(state ->
                either(port, "physical state", "phys state")
                    .toUpperCase(Locale.ROOT)
                    .contains(state.label().toUpperCase(Locale.ROOT)))
            .findFirst()
            .orElse(null),
        !isActive(port)
            ? null
            : rate.lookingAt() ? new PortRate(Double.parseDouble(rate.group()), 0) : SOME_RATE,
        new RdmaPort.Addressing("IB".equals(layer) ? "InfiniBand" : layer, null, null),
        null);
  }

  private static String either(PortListing.Listed port, String name, String other) {
    return port.fields().getOrDefault(name, port.fields().getOrDefault(other, ""));
  }

  private static String modelOf(PortListing.Listed port) {
    boolean mellanox = port.fields().getOrDefault("vendor id", "").endsWith("2c9");
    String model = (mellanox ? "MT" : "") + either(port, "ca type", "vendor part id");
    return model.isEmpty() && port.adapter().startsWith("mlx") ? "MT" : model;
  }

  private static @Nullable PortState stateOf(PortListing.Listed port) {
    String state = port.fields().getOrDefault("state", "").toUpperCase(Locale.ROOT);
    return Stream.of(PortState.values())
        .filter(each -> state.contains(each.name()))
        .findFirst()
        .orElse(null);
  }

  private static boolean isActive(PortListing.Listed port) {
    return stateOf(port) == PortState.ACTIVE;
  }

  /**
   * Stands in for the PCI address, by which the checks tell cards and their functions apart. The
   * functions of a card share a GUID, unless someone has masked all GUIDs alike.
   */
  private static String addressOf(PortListing.Listed port, List<PortListing.Listed> all) {
    String guid = either(port, "system image guid", "sys image guid");
    List<String> functions =
        all.stream()
            .filter(other -> either(other, "system image guid", "sys image guid").equals(guid))
            .map(PortListing.Listed::adapter)
            .distinct()
            .toList();
    return guid.isEmpty() || functions.size() > MOST_FUNCTIONS_OF_A_CARD
        ? port.adapter() + ".0"
        : guid + "." + functions.indexOf(port.adapter());
  }
}
