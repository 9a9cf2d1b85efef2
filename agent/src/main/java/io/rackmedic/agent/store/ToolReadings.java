package io.rackmedic.agent.store;

import io.rackmedic.agent.bmc.BmcReading;
import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.tool.ToolSettings;

/** What the outside programs have read, as a snapshot, the agent's state and a capture hold it. */
public record ToolReadings(BmcReading bmc, CableReadings cables) {
  public static final ToolReadings NONE = new ToolReadings(BmcReading.NONE, CableReadings.NONE);

  public Snapshot addTo(Snapshot snapshot) {
    return snapshot.with(bmc).with(cables);
  }

  public ToolReadings remembered() {
    return new ToolReadings(bmc.remembered(), cables.remembered());
  }

  /** Without the faults of what is switched off, which nothing would ever clear. */
  public ToolReadings under(ToolSettings settings) {
    return new ToolReadings(
        settings.bmc() == null ? BmcReading.NONE : bmc,
        settings.cables() == null ? CableReadings.NONE : cables);
  }
}
