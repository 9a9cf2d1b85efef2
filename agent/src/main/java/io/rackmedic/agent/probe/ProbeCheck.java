package io.rackmedic.agent.probe;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;

/** A probe's warning or critical status is a finding until the probe passes. */
public final class ProbeCheck implements Check {
  @Override
  public String name() {
    return "probes";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult verdict) {
    for (TestResult probe : snapshot.get(ScriptResults.class).probes().values()) {
      switch (probe.verdict()) {
        case PASSED -> {}
        case UNKNOWN ->
            verdict.cannotTell(
                probe.device(),
                "the probe " + probe.device() + " gave no verdict: " + probe.summary());
        case DOUBTFUL, FAILED ->
            verdict.raise(
                FindingKind.PROBE_FAILED,
                probe.verdict() == TestVerdict.FAILED ? Severity.FAILED : Severity.DEGRADED,
                probe.device(),
                probe.summary(),
                "Fix what the probe reports, then run it again with 'rackmedic test probe "
                    + probe.device()
                    + " NODE'.");
      }
    }
  }
}
