package io.rackmedic.agent.sense;

import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;

/** A call into a driver that does not return is itself the finding. */
public final class HangCheck implements Check {
  public static final String NAME = "hangs";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (SourceState state : snapshot.sources().values()) {
      for (SourceState.Hung hung : state.hangs()) {
        result.raise(
            FindingKind.DRIVER_HUNG,
            Severity.DEGRADED,
            hung.activity().device(),
            hung.activity().description()
                + " has not returned within "
                + Durations.format(hung.deadline()),
            "Look for the driver's error in the kernel log. If the call stays stuck, drain the"
                + " node and reboot it.");
      }
      if (state instanceof SourceState.Waiting(String source)) {
        result.cannotTell(null, source + " has not answered yet");
      }
    }
  }
}
