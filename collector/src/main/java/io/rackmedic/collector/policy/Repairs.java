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
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The life of one repair: ordered, reported, and judged by fresh readings. */
final class Repairs {

  /** How long the readings have to come right after the action. */
  private static final Duration SETTLING = Duration.ofSeconds(10);

  /** How long to wait for a node that says nothing more about a repair. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** A subnet manager needs a sweep of the fabric first. */
  private static final Duration SETTLING_OF_A_FABRIC = Duration.ofMinutes(2);

  private static final int MOST_REFUSALS_KEPT = 3;
  private static final int MOST_FINDINGS_KEPT = 32;

  private Repairs() {}

  static void order(Draft node, Remedy remedy) {
    var repair =
        new Repair(
            node.around.nextId(),
            node.name,
            remedy.action(),
            remedy.findings().stream().limit(MOST_FINDINGS_KEPT).toList(),
            node.bootId,
            node.around.epoch(),
            node.now(),
            null,
            List.of(),
            null,
            null,
            "");
    store(node, repair);
    node.remember(
        HistoryEntry.note(
                node.name, node.now(), HistoryEntry.Type.REPAIR_ORDERED, remedy.action().title())
            .about(repair));
    node.order(repair.id(), repair.action());
  }

  static void takeResult(Draft node, String id, ActionResult result) {
    Repair repair = node.repair;
    if (repair == null || !repair.id().equals(id)) {
      node.effects.add(new Effect.Answer(id, result));
      if (!result.steps().isEmpty() && result.tests().isEmpty()) {
        node.note(
            HistoryEntry.Type.LATE_RESULT,
            "repair "
                + Texts.clip(id, 64)
                + " had been given up, but it ran: "
                + Texts.clip(
                    result.steps().stream()
                        .map(step ->
                            step.command() + " (exit " + step.exitCode() + ") " + step.output())
                        .collect(joining("; ")),
                    8000));
      }
    } else if (repair.resultAt() == null) {
      store(node, repair.withSteps(result.steps(), node.now()));
      switch (result.status()) {
        case REFUSED -> end(node, Outcome.REFUSED, result.detail());
        case INTERRUPTED -> end(node, Outcome.INTERRUPTED, result.detail());
        case RAN -> {}
      }
    }
  }

  /**
   * The first report on a connection comes after all that the spool held. A command with no result
   * by then, and not running, is lost. It is never sent again, because it may have run.
   */
  static void afterReconnect(Draft node, NodeReport report) {
    Repair repair = node.repair;
    if (repair != null && repair.resultAt() == null && !repair.id().equals(report.busyWith())) {
      end(node, Outcome.INTERRUPTED, "the node came back with no result for it");
    }
  }

  static void followUp(Draft node) {
    Repair repair = node.repair;
    if (repair == null) {
      return;
    }
    Optional<NodeReport> fresh = node.freshReport();
    if (repair.resultAt() != null && fresh.isPresent()) {
      judge(node, repair, repair.resultAt(), fresh.get());
    } else if (hasPassed(
        node, requireNonNullElse(repair.resultAt(), repair.orderedAt()), PATIENCE)) {
      end(
          node,
          repair.resultAt() == null ? Outcome.INTERRUPTED : Outcome.UNVERIFIED,
          "the node said no more for " + Durations.format(PATIENCE));
    }
  }

  private static void judge(Draft node, Repair repair, Instant resultAt, NodeReport report) {
    if (!repair.bootId().equals(node.bootId)) {
      end(node, Outcome.UNVERIFIED, "the node rebooted before fresh readings came");
      return;
    }
    Outcome outcome =
        new Remedy(repair.action(), repair.findings()).judge(node.findings, report.blindSpots());
    if (outcome == Outcome.REPAIRED) {
      end(node, outcome, "confirmed by fresh readings");
    } else if (hasPassed(
        node,
        resultAt,
        repair.action() instanceof Action.RestartOpensm ? SETTLING_OF_A_FABRIC : SETTLING)) {
      end(
          node,
          outcome,
          outcome == Outcome.FAILED
              ? "fresh readings still show the fault" + complaint(repair)
              : "what it should have mended cannot be read");
    }
  }

  private static String complaint(Repair repair) {
    return repair.steps().reversed().stream()
        .filter(step -> !step.succeeded() && !step.output().isBlank())
        .findFirst()
        .map(step -> ": " + Texts.clip(step.output().strip().lines().toList().getLast(), 200))
        .orElse("");
  }

  private static boolean hasPassed(Draft node, Instant since, Duration wait) {
    return !Collections.max(List.of(since, node.around.startedAt())).plus(wait).isAfter(node.now());
  }

  private static void end(Draft node, Outcome outcome, String detail) {
    Repair ended = requireNonNull(node.repair).ended(outcome, detail, node.now());
    store(node, ended);
    node.repair = null;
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
  }

  private static void store(Draft node, Repair repair) {
    node.repair = repair;
    node.effects.add(new Effect.Store(repair));
  }
}
