package io.rackmedic.agent.run;

import io.rackmedic.agent.bmc.BmcReader;
import io.rackmedic.agent.bmc.BmcReading;
import io.rackmedic.agent.cable.CableReader;
import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.agent.store.ToolReadings;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The agent's readings of the BMC and the cables. Runs on the agent's loop. */
final class Tools {
  private final StateFile state;
  private final Runnable changed;
  private final ToolSchedule<BmcReading> bmc;
  private final ToolSchedule<CableReadings> cables;
  private volatile List<RdmaPort> ports = List.of();
  private volatile ToolReadings latest;
  private List<String> activeWhenAsked = List.of();

  /** Any thread may ask whether links are {@code settling}. */
  Tools(
      AgentConfig config,
      AgentEnvironment environment,
      Boot boot,
      StateFile state,
      BooleanSupplier settling,
      Runnable changed) {
    this.state = state;
    this.changed = changed;
    ToolSettings settings = config.tools();
    Host host = environment.host();
    latest = state.get().toolsOrEmpty().under(settings);
    boolean ownsCache = !config.onlyObserves();
    bmc =
        new ToolSchedule<>(
            settings.bmc() == null
                ? null
                : new BmcReader(host, environment.clock(), settings.bmc(), ownsCache),
            latest.bmc(),
            environment,
            this::keep);
    cables =
        new ToolSchedule<>(
            settings.cables() == null
                ? null
                : new CableReader(host, boot, settings.cables(), () -> ports, settling),
            latest.cables(),
            environment,
            this::keep);
    state.remember(state.get().withTools(latest));
  }

  /** Any thread may ask. */
  ToolReadings latest() {
    return latest;
  }

  void watch(Snapshot snapshot) {
    ports = CableReader.portsInUse(snapshot);
  }

  void tick() {
    bmc.tick();
    if (!ports.isEmpty()) {
      // A port that has come up may have a new cable.
      List<String> active = ports.stream().filter(RdmaPort::isActive).map(RdmaPort::name).toList();
      if (!activeWhenAsked.containsAll(active)) {
        cables.readSoon();
      }
      activeWhenAsked = active;
      cables.tick();
    }
  }

  /** A repair or a person has the node. Call it in place of {@link #tick}. */
  void disturb() {
    bmc.disturb();
    cables.disturb();
  }

  void forget(Predicate<Finding.Key> faults) {
    bmc.forget(faults);
    cables.forget(faults);
  }

  /** Readings are not stored, so a node with no fault and no new log entry writes nothing. */
  private void keep() {
    latest = new ToolReadings(bmc.latest(), cables.latest());
    state.remember(state.get().withTools(latest.remembered()));
    changed.run();
  }
}
