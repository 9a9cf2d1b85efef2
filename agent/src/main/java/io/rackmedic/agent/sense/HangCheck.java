package io.rackmedic.agent.sense;

import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.time.Duration;

/** A call into a driver that does not return is itself the finding. */
public final class HangCheck implements Check {
  @Override
  public String name() {
    return "hangs";
  }

  @Override
  public void examine(Snapshot snapshot, Verdict verdict) {
    for (SourceState state : snapshot.sources().values()) {
      switch (state) {
        case SourceState.Hung(Source.Activity activity, Duration deadline) ->
            verdict.raise(
                FindingKind.DRIVER_HUNG,
                Severity.DEGRADED,
                activity.device(),
                activity.description() + " has not returned within " + Durations.format(deadline),
                "Look in the kernel log for the driver's complaint. If the call stays stuck, drain"
                    + " the node and reboot it.");
        case SourceState.Waiting(String source) ->
            verdict.cannotTell(null, source + " has not answered yet");
        case SourceState.Read _, SourceState.Failed _ -> {}
      }
    }
  }
}
