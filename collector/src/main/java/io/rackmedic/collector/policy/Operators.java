package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.BadInputException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can order. Each is recorded with who did it, and refused with the reason if it
 * makes no sense now.
 */
final class Operators {
  private static final Duration APPROVAL_LASTS = Duration.ofHours(1);
  private static final int LONGEST_REASON = 400;

  private Operators() {}

  static void approve(Draft node, String author, @Nullable String plan, List<WaitingRepair> shown) {
    Chart chart = node.chart;
    if (chart != null
        && chart.orderedBy == null
        && node.automationFor(chart) == Automation.OBSERVE) {
      throw refusal(
          node,
          "Automation is set to observe for "
              + node.name
              + ", so an approval would do nothing. Order the repair with 'rackmedic repair', or"
              + " change 'automation'.");
    }
    boolean early =
        chart != null && chart.phase == Phase.PROPOSED && chart.drains && !chart.isApproved();
    if (chart != null
        && (early || (node.waitsFor != null && node.waitsFor.plan() != null))
        && (plan == null || plan.equals(chart.plan()))) {
      chart.approved = chart.plan();
      node.note(HistoryEntry.Type.APPROVED, chart.treatment().plan() + ", by " + author);
      return;
    }
    WaitingRepair proposed =
        shown.stream()
            .filter(
                waiting -> waiting.plan() != null && (plan == null || plan.equals(waiting.plan())))
            .findFirst()
            .orElseThrow(() ->
                refusal(
                    node,
                    plan == null
                        ? "Nothing on " + node.name + " waits for approval."
                        : "That plan no longer waits for approval."));
    node.approval =
        new NodeRecord.Approval(requireNonNull(proposed.plan()), node.now().plus(APPROVAL_LASTS));
    node.note(HistoryEntry.Type.APPROVED, proposed.action().title() + ", by " + author);
  }

  static void reject(Draft node, String author, List<WaitingRepair> shown) {
    Chart chart = node.chart;
    if (chart == null) {
      Remedy remedy =
          Remedies.calledFor(node).stream()
              .filter(each ->
                  shown.stream()
                      .anyMatch(waiting ->
                          waiting.plan() != null && waiting.action().equals(each.action())))
              .findFirst()
              .orElseThrow(() -> refusal(node, "Nothing is proposed for " + node.name + "."));
      decline(node, remedy.findings(), remedy.action().title() + ", by " + author);
      return;
    }
    requireNoRepair(node);
    if (chart.phase != Phase.GIVEN_UP
        && (chart.attempt != null || chart.phase.compareTo(Phase.REPAIRING) > 0)) {
      throw refusal(
          node,
          node.name
              + " is past that: it is "
              + chart.phase.word()
              + ". 'rackmedic return' gives it back, and 'rackmedic hold' stops it where it is.");
    }
    decline(node, chart.evidence, chart.treatment().plan() + ", by " + author);
    if (!chart.keepsNodeOut()) {
      node.chart = null;
    } else if (chart.phase == Phase.REPAIRING || chart.verdict != null || chart.isTestDue()) {
      Quarantines.begin(
          node,
          chart,
          requireNonNullElse(
              chart.verdict, chart.reason() + ": " + author + " declined the rest of the ladder"));
    } else {
      chart.heldSinceOrder = false;
      chart.become(Phase.RETURNING, node.now());
    }
  }

  private static void decline(Draft node, List<Finding> faults, String what) {
    ignore(node, faults);
    node.note(HistoryEntry.Type.REJECTED, what);
  }

  private static void ignore(Draft node, List<Finding> faults) {
    Set<Finding.Key> keys = faults.stream().map(Finding::key).collect(Collectors.toSet());
    node.faults = node.faults.changing(keys::contains, fault -> fault.withDeclined(true));
  }

  /** The node stays out until {@code return}, with no page and without using up the limit. */
  static void acknowledge(Draft node, String author, String reason) {
    Chart chart = node.chart;
    if (reason.isBlank() || reason.length() > LONGEST_REASON) {
      throw new BadInputException(
          "Say what the node waits for, in 1 to " + LONGEST_REASON + " characters.");
    }
    if (chart == null
        || !chart.drains
        || chart.phase == Phase.RETURNING
        || !(chart.keepsNodeOut() || node.isDead())) {
      throw refusal(
          node,
          "Rackmedic is not keeping "
              + node.name
              + " out of service, so there is nothing to acknowledge.");
    }
    requireNoRepair(node);
    Treatments.abandonAttempt(node, chart);
    if (chart.phase == Phase.PROPOSED) {
      chart.become(Phase.DRAINING, node.now());
    }
    if (chart.phase != Phase.QUARANTINED) {
      Quarantines.begin(
          node, chart, requireNonNullElse(chart.verdict, chart.reason() + ": it waits for a part"));
    }
    chart.acknowledgedBy = author;
    Treatments.tell(node, chart, author + " says that it waits for a part: " + reason);
    node.note(HistoryEntry.Type.ACKNOWLEDGED, "by " + author + ": " + reason);
  }

  static void repair(Draft node, Input.Ordered order) {
    requireAgent(node);
    requireNoRepair(node);
    ActionType type = order.action();
    if (type.isSchedulers() && node.around.fleet().scheduler() == StepContext.Link.NONE) {
      throw refusal(node, type.word() + " needs 'scheduler: kubernetes'.");
    }
    if (!type.isSchedulers() && !requireNonNull(node.session).actions().contains(type.word())) {
      throw refusal(
          node,
          "The agent of "
              + node.name
              + " is not root, is too old, or has settings that forbid "
              + type.word()
              + ".");
    }
    if (!type.isDisruptive() && node.chart != null && node.chart.keepsNodeOut()) {
      List<Action> actions = OrderedActions.of(node, type, order.targets(), List.of());
      if (actions.size() > 1) {
        throw refusal(
            node,
            node.name
                + " is in treatment, and takes one action at a time. Order one of: "
                + actions.stream().map(Action::title).collect(Collectors.joining(", "))
                + ".");
      }
      Repairs.orderBeside(node, actions.getFirst(), order.author());
      return;
    }
    List<Finding> evidence = OrderedActions.faultsFor(node, type, order.targets());
    List<Action> steps = OrderedActions.of(node, type, order.targets(), evidence);
    Chart chart =
        takeOver(
            node,
            order.author(),
            type.isDisruptive(),
            type.isDisruptive() ? Phase.DRAINING : Phase.REPAIRING);
    chart.evidence = evidence;
    chart.steps = steps;
    chart.tests =
        Planner.testsFor(
            node,
            type == ActionType.REBOOT || chart.isTestDue()
                ? Planner.ALL_TESTS
                : type.needsGpusAlone()
                    ? List.of(TestKind.GPU)
                    : type.isDisruptive() ? List.of(TestKind.LINK) : List.of());
    node.note(HistoryEntry.Type.ORDERED, chart.treatment().plan() + ", by " + order.author());
  }

  static void giveBack(Draft node, String author, boolean untested) {
    if (Treatments.startAfresh(node, author + " starts it afresh")) {
      return;
    }
    Chart before = node.chart;
    boolean awaitsTest =
        node.hasClaim(ForeignClaim::isLiftable) || (before != null && before.isTestDue());
    if (!awaitsTest && (before == null || !before.keepsNodeOut())) {
      throw refusal(node, "Rackmedic is not keeping " + node.name + " out of service.");
    }
    requireNoRepair(node);
    if (!untested) {
      requireAgent(node);
      requireAllItsHardware(node);
      if (node.hold != null) {
        // Under a hold the agent does not read the GPUs, so it could not see that they are well.
        Holds.endHold(node, "by " + author + ", who returns the node");
      }
    }
    Chart chart = takeOver(node, author, true, untested ? Phase.RETURNING : Phase.TESTING);
    chart.evidence = before == null ? List.of() : before.evidence;
    chart.verdict = null;
    chart.acknowledgedBy = null;
    chart.testState = untested ? Treatment.TestState.WAIVED : Treatment.TestState.DUE;
    node.cures = List.of();
    node.attempts = List.of();
    Scores.pardon(node);
    node.note(
        HistoryEntry.Type.ORDERED, "return" + (untested ? " untested" : "") + ", by " + author);
    if (untested) {
      ignore(
          node,
          node.openFaults()
              .filter(fault ->
                  node.practice().ladderFor(fault).isPresent() && Remedy.actionFor(fault).isEmpty())
              .toList());
    } else {
      chart.tests = Planner.testsFor(node, Planner.ALL_TESTS);
      Acceptance.afterReplacement(node, author);
    }
  }

  static void forget(Draft node, String author) {
    if (node.chart != null) {
      Treatments.abandonAttempt(node, node.chart);
    }
    if (node.repair != null) {
      Repairs.conclude(node, node.repair, Outcome.INTERRUPTED, "the node was forgotten");
    }
    node.chart = null;
    node.repair = null;
    node.note(HistoryEntry.Type.FORGOTTEN, "by " + author);
  }

  /** What only a hold keeps the agent from seeing is judged once the hold has ended. */
  private static void requireAllItsHardware(Draft node) {
    List<Finding> missing =
        node.findings.stream()
            .filter(fault ->
                fault.isOpenFault()
                    && Stream.of(
                            FindingKind.GPU_LOST,
                            FindingKind.HCA_MISSING,
                            FindingKind.PORT_DOWN,
                            FindingKind.PORT_NO_SM,
                            FindingKind.PORT_SLOW,
                            FindingKind.NVLINK_DOWN,
                            FindingKind.PCIE_NARROW)
                        .anyMatch(fault::is))
            .toList();
    if (node.localHold != null
        && node.findings.stream()
            .anyMatch(
                finding -> finding.isOpenFault() && BlindSpot.hides(node.blindSpots, finding))) {
      throw refusal(
          node,
          "The hold on "
              + node.name
              + " itself keeps its agent from reading the GPUs. End it there first, with 'rackmedic"
              + " release --here'.");
    }
    missing.stream()
        .filter(fault -> node.hold == null || !BlindSpot.hides(node.blindSpots, fault))
        .findFirst()
        .or(node::failureInGrace)
        .ifPresent(fault -> {
          throw refusal(
              node,
              node.name
                  + " still has "
                  + fault.title()
                  + ". Mend that; or, if it is to run without, 'rackmedic accept "
                  + node.name
                  + " "
                  + fault.device()
                  + "' first.");
        });
  }

  /**
   * The operator's chart takes the place of any other. A drain, and a quarantine behind it, stay.
   */
  private static Chart takeOver(Draft node, String author, boolean drains, Phase phase) {
    Chart before = node.chart;
    boolean continues = before != null && before.keepsNodeOut();
    if (before != null) {
      Treatments.abandonAttempt(node, before);
    }
    var chart =
        new Chart(
            node.around.nextId(),
            drains,
            phase,
            node.now(),
            before != null && continues ? before.tried : List.of());
    chart.ladder = "operator";
    chart.orderedBy = author;
    if (before != null && continues) {
      chart.verdict = before.verdict;
      chart.acknowledgedBy = before.acknowledgedBy;
    }
    if (before != null && drains && before.isTestDue()) {
      chart.testState = Treatment.TestState.DUE;
    }
    node.chart = chart;
    node.waitsFor = null;
    return chart;
  }

  private static void requireAgent(Draft node) {
    if (!node.isUp()) {
      throw refusal(node, "The agent of " + node.name + " is not connected.");
    }
  }

  private static void requireNoRepair(Draft node) {
    if (node.repair != null) {
      throw refusal(
          node,
          node.repair.action().title() + " is running on " + node.name + ". Wait for its end.");
    }
  }

  private static BadInputException refusal(Draft node, String why) {
    return new BadInputException(why + " See 'rackmedic explain " + node.name + "'.");
  }
}
