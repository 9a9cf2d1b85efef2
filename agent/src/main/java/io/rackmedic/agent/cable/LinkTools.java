package io.rackmedic.agent.cable;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Query;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.rdma.RdmaPort;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks mlxlink, mstlink or ethtool about a port, with options that only read. */
final class LinkTools {
  private static final List<String> MLXLINK = List.of("mlxlink", "mstlink");
  private static final String ETHTOOL = "ethtool";
  private static final Duration DEADLINE = Duration.ofSeconds(30);
  private static final int MAX_DOUBLINGS = 5;

  /** A reading, and the program that gave it. */
  record Answer(String program, LinkReading link) {}

  /** How often mlxlink has failed in a row on a port, and how many readings it still skips. */
  private record Failures(int count, int turnsToSkip) {}

  private final Host host;
  private final Map<String, Failures> failures = new HashMap<>();

  LinkTools(Host host) {
    this.host = host;
  }

  boolean areInstalled() {
    return mlxlink().isPresent() || host.control().hasProgram(ETHTOOL);
  }

  private Optional<String> mlxlink() {
    return MLXLINK.stream().filter(host.control()::hasProgram).findFirst();
  }

  /** On Ethernet, ethtool costs far less, so mlxlink is asked only for what that cannot tell. */
  Optional<Answer> read(RdmaPort port, String pci) {
    Optional<Answer> cheap = port.isInfiniBand() ? Optional.empty() : askEthtool(port, pci);
    return cheap
        .filter(answer -> answer.link().cable() != null && answer.link().errors() != null)
        .or(() -> askMlxlink(port, pci))
        .or(() -> cheap);
  }

  private Optional<Answer> askMlxlink(RdmaPort port, String pci) {
    Optional<String> program = mlxlink();
    if (program.isEmpty() || !Adapter.hasDriver(host.files(), port.adapter().name(), "mlx5_core")) {
      return Optional.empty();
    }
    Failures before = failures.getOrDefault(port.identity(), new Failures(0, 0));
    if (before.turnsToSkip() > 0) {
      failures.put(port.identity(), new Failures(before.count(), before.turnsToSkip() - 1));
      return Optional.empty();
    }
    // A PCI function of mlx5 has one port, and its address needs no mst service.
    Optional<LinkReading> link =
        MlxlinkOutput.parse(output(program.get(), "-d", pci, "-m", "-c", "--json"));
    int count = link.isPresent() ? 0 : Math.min(before.count() + 1, MAX_DOUBLINGS + 1);
    failures.put(port.identity(), new Failures(count, count == 0 ? 0 : (1 << (count - 1)) - 1));
    return link.map(found -> new Answer(program.get(), found));
  }

  private Optional<Answer> askEthtool(RdmaPort port, String pci) {
    return networkInterface(port, pci)
        .filter(_ -> host.control().hasProgram(ETHTOOL))
        .flatMap(
            name -> EthtoolOutput.parse(output(ETHTOOL, "-m", name), output(ETHTOOL, "-S", name)))
        .map(link -> new Answer(ETHTOOL, link));
  }

  /** One that exists now: the kernel tries to load a module for a name that it does not know. */
  private Optional<String> networkInterface(RdmaPort port, String pci) {
    List<String> names = host.files().optionalList(PciBus.DEVICES + pci + "/net");
    String folder = Adapter.portFolder(port.adapter().name(), port.number());
    return (names.size() == 1
            ? Optional.of(names.getFirst())
            : host.files().value(folder + "gid_attrs/ndevs/0").filter(names::contains))
        .filter(name -> !name.startsWith("-"));
  }

  /** It is not cut short, because a killed mlxlink can leave the adapter's semaphore taken. */
  private String output(String program, String... arguments) {
    return host.control()
        .query(new Query(program, List.of(arguments), DEADLINE, null), () -> false)
        .output();
  }
}
