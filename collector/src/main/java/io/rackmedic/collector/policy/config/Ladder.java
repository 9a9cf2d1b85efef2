package io.rackmedic.collector.policy.config;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is done about some faults.
 *
 * @param except faults that it is not for, whatever its triggers say
 * @param gather how long to wait first, in case other nodes fail alike
 * @param steps cheapest first; with none, and no test, the node goes straight into quarantine
 * @param untilCleared whether its quarantine ends by itself once the faults have cleared
 */
public record Ladder(
    String name,
    List<Trigger> triggers,
    List<Trigger> except,
    Duration gather,
    boolean drains,
    List<ActionType> steps,
    List<TestKind> tests,
    boolean untilCleared) {
  /**
   * The faults that have all of these. What is null matches anything.
   *
   * @param after how long the fault must have lasted
   */
  public record Trigger(
      @Nullable FindingKind kind, Severity least, @Nullable Cure needs, Duration after) {
    /**
     * A missing subnet manager is the fabric's fault, and a newer agent's kind triggers nothing by
     * its severity.
     */
    boolean matches(Finding finding) {
      boolean anyKind = needs != null || finding.isOfAKind(it -> it != FindingKind.PORT_NO_SM);
      boolean ofItsKind = kind != null ? finding.is(kind) : anyKind;
      return ofItsKind
          && finding.shownSeverity().compareTo(least) >= 0
          && (needs == null || needs.word().equals(finding.needs()));
    }
  }

  public boolean isFor(Finding finding) {
    return triggers.stream().anyMatch(trigger -> trigger.matches(finding))
        && except.stream().noneMatch(trigger -> trigger.matches(finding));
  }

  /** How long a fault that it is for must have lasted. */
  public Duration waitFor(Finding finding) {
    return triggers.stream()
        .filter(trigger -> trigger.matches(finding))
        .map(Trigger::after)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Whether only a person can end its faults. */
  public boolean isFinal() {
    return steps.isEmpty() && tests.isEmpty() && !untilCleared;
  }
}
