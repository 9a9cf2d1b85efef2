package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The life of one repair: ordered, reported, and judged by fresh readings or handed to its
 * treatment.
 */
final class Repairs {
  /** How long the readings have to come right after a remedy. */
  private static final Duration SETTLING = Duration.ofSeconds(10);

  /** A subnet manager needs a sweep of the fabric first. */
  private static final Duration SETTLING_OF_A_FABRIC = Duration.ofMinutes(2);

  /** How long to wait for a node that says nothing more about a repair. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** The same for one that says that it is still at it. */
  private static final Duration PATIENCE_WHILE_BUSY = Duration.ofHours(1);

  private static final int MOST_REFUSALS_KEPT = 3;
  private static final int MOST_FINDINGS_KEPT = 32;

  private Repairs() {}

  /** Orders a remedy, or a step of the chart. */
  static void order(Draft node, Action action, List<Finding> findings, @Nullable Chart chart) {
    begin(
        node,
        action,
        findings,
        chart == null ? null : chart.id,
        chart == null ? null : chart.orderedBy);
  }

  /** An operator's harmless repair on a node whose treatment goes on. */
  static void orderBeside(Draft node, Action action, String author) {
    if (node.isOutOfTouch()) {
      throw new BadInputException(node.name + " has not been heard steadily. Try again shortly.");
    }
    if (node.freshReport().isEmpty()) {
      throw new BadInputException("A test is running on " + node.name + ". Wait for its end.");
    }
    begin(
        node,
        action,
        node.openFaults()
            .filter(fault -> Remedy.actionFor(fault).equals(Optional.of(action)))
            .toList(),
        null,
        author);
  }

  private static void begin(
      Draft node,
      Action action,
      List<Finding> findings,
      @Nullable String treatment,
      @Nullable String orderedBy) {
    var repair =
        new Repair(
            node.around.nextId(),
            node.name,
            action,
            findings.stream().limit(MOST_FINDINGS_KEPT).toList(),
            node.bootId,
            node.around.epoch(),
            node.now(),
            null,
            List.of(),
            null,
            null,
            "",
            treatment);
    store(node, repair);
    node.remember(
        HistoryEntry.note(
                node.name,
                node.now(),
                HistoryEntry.Type.REPAIR_ORDERED,
                action.title() + (orderedBy == null ? "" : ", by " + orderedBy))
            .about(repair));
    if (action.type().isSchedulers()) {
      node.effects.add(new Effect.RestartDevicePlugin(repair.id()));
    } else {
      node.order(repair.id(), action, orderedBy);
    }
    node.leftAt = action instanceof Action.Reboot ? node.now() : node.leftAt;
  }

  static void takeResult(Draft node, String id, ActionResult result) {
    if (result.unrestored() != null && node.chart != null && node.chart.keepsNodeOut()) {
      // However well the tests go, jobs would miss it.
      node.chart.verdict = "a repair could not put everything back: " + result.unrestored();
    }
    Repair repair = node.repair;
    if (repair == null || !repair.id().equals(id)) {
      takeOtherResult(node, id, result);
    } else if (repair.resultAt() == null) {
      store(node, repair.withSteps(result.steps(), node.now()));
      switch (result.status()) {
        case REFUSED -> refused(node, result);
        case INTERRUPTED -> end(node, Outcome.INTERRUPTED, result.detail(), false);
        case RAN -> {}
      }
    }
  }

  private static void refused(Draft node, ActionResult result) {
    Repair repair = requireNonNull(node.repair);
    if (Boolean.TRUE.equals(result.vetoed())
        && node.chart != null
        && node.chart.id.equals(repair.treatment())) {
      node.repair = null;
      Climbing.stepWasVetoed(
          node, node.chart, conclude(node, repair, Outcome.REFUSED, result.detail()));
    } else {
      end(node, Outcome.REFUSED, result.detail(), Boolean.TRUE.equals(result.passing()));
    }
  }

  private static void takeOtherResult(Draft node, String id, ActionResult result) {
    node.errand = id.equals(node.errand) ? null : node.errand;
    node.effects.add(new Effect.Answer(id, result));
    Chart chart = node.chart;
    if (chart != null && chart.attempt != null && chart.attempt.id().equals(id)) {
      // A reboot is seen to have happened before its result is heard.
      chart.attempt =
          chart.attempt.withSteps(result.steps(), requireNonNull(chart.attempt.resultAt()));
      node.effects.add(new Effect.Store(chart.attempt));
    } else if (!result.steps().isEmpty() && result.tests().isEmpty()) {
      node.note(
          HistoryEntry.Type.LATE_RESULT,
          (id.equals(Event.Result.RESTORING)
                  ? "the agent put back what an interrupted repair had taken away: "
                  : "repair " + Texts.clip(id, 64) + " had been given up, but it ran: ")
              + Texts.clip(
                  result.steps().stream()
                      .map(step ->
                          step.command() + " (exit " + step.exitCode() + ") " + step.output())
                      .collect(joining("; ")),
                  8000));
    }
  }

  /**
   * The first report on a connection comes after all that the spool held. A command with no result
   * by then, and not running, is lost. It is never sent again, because it may have run.
   */
  static void afterReconnect(Draft node, NodeReport report) {
    Repair repair = node.repair;
    if (repair != null && repair.resultAt() == null && !repair.id().equals(report.busyWith())) {
      end(node, Outcome.INTERRUPTED, "the node came back with no result for it", false);
    }
  }

  static void followUp(Draft node) {
    Repair repair = node.repair;
    if (repair == null) {
      return;
    }
    boolean reboot = repair.action() instanceof Action.Reboot;
    Optional<NodeReport> fresh = node.freshReport();
    if (node.chart != null
        && node.chart.id.equals(repair.treatment())
        && (repair.resultAt() != null || (reboot && !repair.bootId().equals(node.bootId)))) {
      store(node, repair.resultAt() == null ? repair.withSteps(List.of(), node.now()) : repair);
      Climbing.stepRan(node, node.chart, requireNonNull(node.repair));
      node.repair = null;
    } else if (repair.resultAt() != null && fresh.isPresent()) {
      judge(node, repair, repair.resultAt(), fresh.get());
    } else if (!(reboot && !node.isUp())) {
      NodeReport last = node.session == null ? null : node.session.report();
      Duration patience =
          last != null && repair.id().equals(last.busyWith()) ? PATIENCE_WHILE_BUSY : PATIENCE;
      if (node.hasPassed(requireNonNullElse(repair.resultAt(), repair.orderedAt()), patience)) {
        end(
            node,
            repair.resultAt() == null ? Outcome.INTERRUPTED : Outcome.UNVERIFIED,
            "the node said no more for " + Durations.format(patience),
            false);
      }
    }
  }

  private static void judge(Draft node, Repair repair, Instant resultAt, NodeReport report) {
    if (!repair.bootId().equals(node.bootId) || repair.findings().isEmpty()) {
      end(
          node,
          Outcome.UNVERIFIED,
          repair.findings().isEmpty()
              ? "it ran, with no fault to judge it by"
              : "the node rebooted before fresh readings came",
          false);
      return;
    }
    Outcome outcome =
        new Remedy(repair.action(), repair.findings()).judge(node.findings, report.blindSpots());
    if (outcome == Outcome.REPAIRED) {
      end(node, outcome, "confirmed by fresh readings", false);
    } else if (node.hasPassed(
        resultAt,
        repair.action() instanceof Action.RestartOpensm ? SETTLING_OF_A_FABRIC : SETTLING)) {
      end(
          node,
          outcome,
          outcome == Outcome.FAILED
              ? "fresh readings still show the fault" + complaint(repair)
              : "what it should have mended cannot be read",
          false);
    }
  }

  static String complaint(Repair repair) {
    return repair.steps().reversed().stream()
        .filter(step -> !step.succeeded() && !step.output().isBlank())
        .findFirst()
        .map(step -> ": " + Texts.clip(step.output().strip().lines().toList().getLast(), 200))
        .orElse("");
  }

  private static void end(Draft node, Outcome outcome, String detail, boolean passing) {
    Repair ended = conclude(node, requireNonNull(node.repair), outcome, detail);
    node.repair = null;
    if (node.chart != null && node.chart.id.equals(ended.treatment())) {
      Climbing.stepDidNotRun(node, node.chart, ended, passing);
    }
  }

  /** Records the outcome, and counts the attempt. */
  static Repair conclude(Draft node, Repair repair, Outcome outcome, String detail) {
    Repair ended = repair.ended(outcome, detail, node.now());
    node.effects.add(new Effect.Store(ended));
    String action = ended.action().title();
    node.remember(
        HistoryEntry.note(
                node.name,
                node.now(),
                HistoryEntry.Type.REPAIR_ENDED,
                action + " " + outcome.word() + ": " + detail)
            .about(ended));
    var attempts = new ArrayList<>(node.attempts);
    attempts.removeIf(
        attempt -> !attempt.endedAt().plus(Limits.FAILURE_WINDOW).isAfter(node.now()));
    attempts.add(new NodeRecord.Attempt(action, outcome, node.now()));
    // Refusals are free, so nothing else bounds their number. A few are kept, to back off by.
    List<NodeRecord.Attempt> refusals =
        attempts.stream()
            .filter(
                attempt -> attempt.outcome() == Outcome.REFUSED && attempt.action().equals(action))
            .toList();
    if (refusals.size() > MOST_REFUSALS_KEPT) {
      attempts.remove(refusals.getFirst());
    }
    node.attempts = List.copyOf(attempts);
    return ended;
  }

  private static void store(Draft node, Repair repair) {
    node.repair = repair;
    node.effects.add(new Effect.Store(repair));
  }
}
