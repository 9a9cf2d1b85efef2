package io.rackmedic.agent.tool;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;

/**
 * Raises the findings of a reading. The reading carries them because each rests on earlier ones
 * too. A node without the tool or the hardware has no blind spot.
 */
public record ToolCheck(String name, Class<? extends ToolReading<?>> type) implements Check {
  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    snapshot.find(type).ifPresent(reading -> reading.findings().forEach(result::raise));
  }
}
