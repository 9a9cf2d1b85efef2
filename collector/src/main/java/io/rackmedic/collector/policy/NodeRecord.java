package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a node, apart from its history and repairs.
 *
 * @param sequence of the last event taken from the spool {@code spoolId}
 * @param findings the open ones, which outlast silence and restarts
 * @param attempts the recent repairs, which the limits count
 */
public record NodeRecord(
    String agentVersion,
    boolean simulated,
    String bootId,
    String spoolId,
    long sequence,
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    List<String> limitations,
    Inventory inventory,
    Baseline baseline,
    @Nullable Hold hold,
    List<Attempt> attempts,
    @Nullable Approval approval,
    @Nullable CollectorFindings judgements,
    @Nullable HealingRecord background) {
  public HealingRecord past() {
    return requireNonNullElse(background, HealingRecord.NONE);
  }

  public CollectorFindings judged() {
    return requireNonNullElse(judgements, CollectorFindings.NONE);
  }

  /**
   * A record from before faults had a state of their own. The approval of a drain that has not
   * begun is dropped: it may have been given under {@code observe}, and have seemed to be ignored.
   */
  public NodeRecord upgraded(List<Fault> faults) {
    HealingRecord old = past();
    Chart chart = old.treatment() == null ? null : Chart.of(old.treatment());
    if (chart != null && chart.phase == Treatment.Phase.PROPOSED) {
      chart.approved = null;
    }
    return new NodeRecord(
        agentVersion,
        simulated,
        bootId,
        spoolId,
        sequence,
        FindingChanges.between(findings, findings, blindSpots).open(),
        blindSpots,
        limitations,
        inventory,
        baseline,
        hold,
        attempts,
        approval,
        judged().withStatuses(),
        new HealingRecord(
            chart == null ? null : chart.treatment(),
            old.flaps(),
            old.offences(),
            old.parts(),
            old.cures(),
            faults,
            old.leftAt(),
            old.bootUnexplained(),
            old.localHold(),
            null));
  }

  /** An operator's leave to carry out one plan once. */
  public record Approval(String plan, Instant until) {}

  static final NodeRecord NEW =
      new NodeRecord(
          "",
          false,
          "",
          "",
          0,
          List.of(),
          List.of(),
          List.of(),
          Inventory.EMPTY,
          Baseline.EMPTY,
          null,
          List.of(),
          null,
          CollectorFindings.NONE,
          HealingRecord.NONE);

  /** A repair that has ended, by its action's title. */
  public record Attempt(String action, Outcome outcome, Instant endedAt) {
    boolean wasDisruptive() {
      return Word.find(ActionType.class, action.replaceFirst(" .*", ""))
          .filter(ActionType::isDisruptive)
          .isPresent();
    }
  }
}
