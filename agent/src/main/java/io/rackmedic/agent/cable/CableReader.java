package io.rackmedic.agent.cable;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.tool.ToolReader;
import io.rackmedic.agent.work.Installers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Reads the cables of the ports that are in use, one after another. */
public final class CableReader implements ToolReader<CableReadings> {
  private static final double BITS_PER_GIGABIT = 1e9;

  private final Host host;
  private final Boot boot;
  private final Duration interval;
  private final Supplier<List<RdmaPort>> ports;
  private final BooleanSupplier settling;
  private final LinkTools tools;

  /**
   * A reader of one host. Worker threads ask the suppliers.
   *
   * @param ports as {@link #portsInUse} gives them, at this moment
   * @param settling whether links may still be training, so that their errors do not count
   */
  public CableReader(
      Host host,
      Boot boot,
      Duration interval,
      Supplier<List<RdmaPort>> ports,
      BooleanSupplier settling) {
    this.host = host;
    this.boot = boot;
    this.interval = interval;
    this.ports = ports;
    this.settling = settling;
    this.tools = new LinkTools(host);
  }

  /** Those that are up or have been. One that is down still has its cable's serial number. */
  public static List<RdmaPort> portsInUse(Snapshot snapshot) {
    return snapshot.find(RdmaPorts.class).stream()
        .flatMap(all -> all.inUse(snapshot.baseline()).stream())
        .filter(port -> port.state() != null)
        .toList();
  }

  @Override
  public Duration rest() {
    return interval;
  }

  @Override
  public CableReadings read(CableReadings earlier, Conditions conditions) {
    var cables = new TreeMap<>(earlier.remembered().ports());
    if (conditions.disturbed()) {
      cables.replaceAll((_, port) -> port.withHistory(port.history().interrupted()));
    }
    if (!mayRun()) {
      return new CableReadings(cables);
    }
    for (RdmaPort port : ports.get()) {
      String pci = port.adapter().pci();
      if (pci != null && !conditions.mustStop().getAsBoolean()) {
        PortCable known = cables.getOrDefault(port.identity(), PortCable.unknown(port));
        tools
            .read(port, pci)
            .ifPresent(answer -> cables.put(port.identity(), take(known, port, answer)));
      }
    }
    return new CableReadings(cables);
  }

  /** Not while openibd or an installer takes the driver apart. */
  private boolean mayRun() {
    try {
      return host.control().isPrivileged()
          && !ports.get().isEmpty()
          && tools.areInstalled()
          && Installers.running(host.files()).isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  private PortCable take(PortCable earlier, RdmaPort port, LinkTools.Answer answer) {
    LinkReading link = answer.link();
    PortCable known = earlier.at(port).plugged(link.cable());
    // The port may have gone down while the tool ran, which ethtool does not tell.
    boolean up =
        link.linkUp() && ports.get().stream().anyMatch(now -> now.isActive() && now.equals(port));
    if (!up) {
      return known.withHistory(known.history().interrupted());
    }
    ErrorHistory history = known.history();
    if (link.errors() == null || port.rate() == null || settling.getAsBoolean()) {
      return known.withHistory(history.interrupted()).judged(link);
    }
    var sample =
        new ErrorHistory.Sample(
            boot.id() + " " + answer.program(),
            boot.uptime().toMillis(),
            link.errors().effective(),
            link.errors().linkDowns());
    return known
        .withHistory(history.with(sample, port.rate().gbps() * BITS_PER_GIGABIT))
        .judged(link);
  }
}
