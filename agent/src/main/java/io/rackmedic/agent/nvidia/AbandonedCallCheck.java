package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.HangCheck;
import io.rackmedic.agent.sense.Snapshot;

/**
 * A hold or a repair kills the process in which a call is stuck. That does not show that the hang
 * is over, so its finding stays until NVML has been asked again.
 */
public final class AbandonedCallCheck implements Check {
  @Override
  public String name() {
    return HangCheck.NAME;
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    NvmlReading reading = snapshot.find(NvmlReading.class).orElse(null);
    NvidiaDriver driver = snapshot.find(NvidiaDriver.class).orElse(null);
    if (reading != null && reading.sample() == null && driver != null && driver.loaded()) {
      result.cannotClear("nvidia", reading.whyUnread());
      driver.gpus().forEach(gpu -> result.cannotClear(gpu.pci(), reading.whyUnread()));
    }
  }
}
