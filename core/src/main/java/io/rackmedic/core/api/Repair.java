package io.rackmedic.core.api;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a repair, from the order to the verdict.
 *
 * @param findings what called for it
 * @param resultAt when the collector learned that the action had ended
 * @param outcome absent while the repair is under way
 * @param treatment the id of the one that it is a step of
 * @param rollout the id of the one that it is a step of. It then uses up no allowance for repairs.
 */
public record Repair(
    String id,
    String node,
    Action action,
    List<Finding> findings,
    String bootId,
    long epoch,
    Instant orderedAt,
    @Nullable Instant resultAt,
    List<Step> steps,
    @Nullable Outcome outcome,
    @Nullable Instant endedAt,
    String detail,
    @Nullable String treatment,
    @Nullable String rollout) {

  public static Repair ordered(
      String id,
      String node,
      Action action,
      List<Finding> findings,
      String bootId,
      long epoch,
      Instant now,
      @Nullable String treatment) {
    return new Repair(
        id, node, action, findings, bootId, epoch, now, null, List.of(), null, null, "", treatment,
        null);
  }

  /** The last words of the last program that failed, after a colon. Empty if none did. */
  public String complaint() {
    return steps.reversed().stream()
        .filter(step -> !step.succeeded() && !step.output().isBlank())
        .findFirst()
        .map(step -> ": " + Texts.clip(step.output().strip().lines().toList().getLast(), 200))
        .orElse("");
  }

  public Repair forRollout(@Nullable String other) {
    return new Repair(
        id, node, action, findings, bootId, epoch, orderedAt, resultAt, steps, outcome, endedAt,
        detail, treatment, other);
  }

  public Repair withSteps(List<Step> taken, Instant now) {
    return new Repair(
        id, node, action, findings, bootId, epoch, orderedAt, now, taken, outcome, endedAt, detail,
        treatment, rollout);
  }

  public Repair ended(Outcome how, String why, Instant now) {
    return new Repair(
        id, node, action, findings, bootId, epoch, orderedAt, resultAt, steps, how, now, why,
        treatment, rollout);
  }

  /**
   * The body of {@code GET repairs}, newest first.
   *
   * @param next pass it as {@code before} for the next page
   */
  public record Page(List<Repair> repairs, @Nullable Long next) {}
}
