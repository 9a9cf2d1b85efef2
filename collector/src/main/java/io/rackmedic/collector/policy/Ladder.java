package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.trial.TestKind;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is done about some faults.
 *
 * @param gather how long to wait first, in case other nodes fail alike
 * @param steps cheapest first; with none, the node goes straight into quarantine
 */
public record Ladder(
    String name,
    List<Trigger> triggers,
    Duration gather,
    boolean drains,
    List<ActionType> steps,
    List<TestKind> tests) {
  /** The faults that have all of these. What is null matches anything. */
  public record Trigger(@Nullable FindingKind kind, Severity least, @Nullable Cure needs) {}

  public boolean isFor(Finding finding) {
    return triggers.stream()
        .anyMatch(trigger ->
            (trigger.kind() == null || finding.is(trigger.kind()))
                && finding.shownSeverity().compareTo(trigger.least()) >= 0
                && (trigger.needs() == null || trigger.needs().word().equals(finding.needs())));
  }
}
