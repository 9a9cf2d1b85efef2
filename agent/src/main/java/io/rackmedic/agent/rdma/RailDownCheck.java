package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;

/**
 * Finds ports that have never been active, though ports just like them are the node's rails. Some
 * sites cable only a part of their cards, so it is only information.
 */
public final class RailDownCheck implements Check {
  @Override
  public String name() {
    return "rail-down";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    Rails rails = Rails.of(rdma);
    // An operator who has accepted the node has said that its down ports are spares.
    if (snapshot.baseline().generation() > 0 || !rails.spanSeveralCards()) {
      return;
    }
    for (RdmaPort port : rdma.serving()) {
      if (port.state() == PortState.DOWN
          && !snapshot.baseline().ports().containsKey(port.identity())
          && rails.hasOneLike(port)) {
        result.raise(
            FindingKind.RAIL_DOWN,
            Severity.INFO,
            port.name(),
            "the port is DOWN and has never been seen active, while "
                + Texts.count(rails.ports().size(), "port")
                + " like it are active",
            PortStateCheck.advice(port)
                + " To make this a fault, require 'rdma: {activePorts: N}' in a profile.");
      }
    }
  }
}
