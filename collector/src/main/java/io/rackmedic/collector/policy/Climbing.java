package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Optional;

/** Takes a treatment's steps in turn, for as long as there is a reason to. */
final class Climbing {
  private static final int MOST_INTERRUPTIONS = 3;

  private Climbing() {}

  static boolean nextStep(Draft node, Chart chart) {
    if (chart.orderedBy == null) {
      if (Planner.isCondemned(node, chart)) {
        return exhausted(node, chart);
      }
      Optional<Planner.Diagnosis> news =
          Planner.diagnose(node).filter(found -> takesOver(found, chart));
      if (news.isPresent()) {
        Treatments.replan(node, chart, news.get());
        return true;
      }
      List<Finding> open = Verification.stillOpen(node, chart).toList();
      if (!chart.unproven && chart.isTestDue()) {
        Verification seen = Verification.of(node, chart);
        if (seen instanceof Verification.Recovered) {
          return Proving.beginTests(node, chart);
        }
        if (seen instanceof Verification.Unseen(String why)
            && SharedCauses.covering(node).isEmpty()) {
          return Treatments.unseen(node, why);
        }
      } else if (!chart.unproven && open.isEmpty()) {
        return recovered(node, chart);
      } else if (!chart.unproven && open.stream().noneMatch(Finding::isActiveFault)) {
        return Treatments.unseen(
            node, "the node cannot see whether " + open.getFirst().title() + " is still there");
      }
      if (Gathering.holdsBack(node, chart)) {
        return false;
      }
    }
    if (chart.next >= chart.steps.size()
        || (chart.orderedBy == null && Planner.isDisabledOnPurpose(node, chart.evidence))) {
      return exhausted(node, chart);
    }
    Action step = chart.steps.get(chart.next);
    if (Treatments.isObjected(node, Move.in(node, chart, Move.Kind.STEP, step))) {
      return requireNonNull(node.waitsFor).guard().equals(Guard.NOT_ALLOWED.word())
          && skip(node, chart, node.waitsFor.reason());
    }
    chart.become(Phase.REPAIRING, node.now());
    Repairs.order(node, step, chart.evidence, chart);
    return false;
  }

  /**
   * Once steps have begun, a ladder yields only to a fault that needs a person, which a reboot
   * would hide. One with no step yields to any that could repair the node.
   */
  private static boolean takesOver(Planner.Diagnosis found, Chart chart) {
    Ladder ladder = found.ladder();
    boolean outranks =
        !ladder.name().equals(chart.ladder)
            && (chart.steps.isEmpty() ? !ladder.steps().isEmpty() : ladder.isFinal());
    return ladder.drains()
        && Planner.isNews(chart, found)
        && (chart.phase == Phase.DRAINING || outranks);
  }

  /** A node that nothing was done to needs no test, and need not wait for its jobs to end. */
  private static boolean recovered(Draft node, Chart chart) {
    if (chart.phase == Phase.REPAIRING && chart.drains) {
      return Proving.beginTests(node, chart);
    }
    boolean moved = Treatments.leave(node, chart);
    if (chart.phase == Phase.RETURNING) {
      node.note(HistoryEntry.Type.TREATMENT, "the fault cleared before anything was done");
      Scores.pardonAlerts(node, chart.evidence);
    }
    return moved;
  }

  private static boolean skip(Draft node, Chart chart, String why) {
    String told = chart.steps.get(chart.next++).title() + " was passed over: " + why;
    Treatments.tell(node, chart, told);
    node.note(HistoryEntry.Type.TREATMENT, told);
    return true;
  }

  private static boolean exhausted(Draft node, Chart chart) {
    if (chart.orderedBy != null && !chart.unproven) {
      return Treatments.leave(node, chart);
    }
    // With every step refused, a port that has stopped flapping can still prove itself.
    if (!chart.unproven
        && !chart.steps.isEmpty()
        && !chart.tests.isEmpty()
        && Verification.of(node, chart) instanceof Verification.Recovered) {
      return Proving.beginTests(node, chart);
    }
    // A quarantine waits for whatever a drain would: the cause may be shared, or someone's work.
    Optional<Wait> objection =
        Guard.firstObjection(Move.in(node, chart, Move.Kind.RETURN, null))
            .filter(wait -> !wait.guard().equals(Guard.UNWELL.word()))
            .or(() ->
                SharedCauses.covering(node)
                    .filter(_ -> !chart.isApproved())
                    .map(incident ->
                        new Wait(
                            Guard.INCIDENT.word(),
                            "it is one of many with " + incident.describe(),
                            chart.plan(),
                            false)));
    node.waitsFor = objection.orElse(null);
    return objection.isEmpty()
        && Quarantines.begin(node, chart, verdict(node, chart) + cables(node, chart));
  }

  private static String verdict(Draft node, Chart chart) {
    if (chart.orderedBy != null) {
      return "it did not pass what " + chart.orderedBy + " ordered: " + lastTried(chart);
    }
    if (Planner.isDisabledOnPurpose(node, chart.evidence)) {
      return chart.reason()
          + ": the port is disabled, perhaps on purpose, and a repair would undo that";
    }
    return chart.reason()
        + Planner.relapse(node, chart)
            .filter(_ -> chart.steps.isEmpty())
            .map(cured ->
                " is back within a day of " + cured.step().word() + ", the last step of its ladder")
            .orElseGet(() ->
                chart.unproven
                    ? ": no step is left to try, and " + lastTried(chart)
                    : chart.steps.isEmpty()
                        ? " is beyond what a repair can do"
                        : " is still there, and no step is left to try");
  }

  private static String lastTried(Chart chart) {
    return chart.tried.getLast().replaceFirst("^\\S+ ", "");
  }

  private static String cables(Draft node, Chart chart) {
    return Planner.ports(node, chart.evidence).stream()
        .map(port ->
            ". The cable runs from "
                + node.name
                + " "
                + port.name()
                + node.policy
                    .site()
                    .topology()
                    .farEnd(port)
                    .map(far -> " to port " + far.port() + " of switch " + far.switchName())
                    .orElse(" to a switch that is not known: set topology.ibnetdiscover"))
        .collect(joining());
  }

  /** The step has run. A capture is not a repair, so there is nothing in it to judge. */
  static void stepRan(Draft node, Chart chart, Repair repair) {
    chart.next++;
    if (repair.action() instanceof Action.SaveCapture) {
      boolean saved = repair.steps().stream().anyMatch(Step::succeeded);
      Repairs.conclude(
          node,
          repair,
          saved ? Outcome.REPAIRED : Outcome.FAILED,
          saved
              ? "fetch it with 'rackmedic fetch-capture " + node.name + "'"
              : "no capture was saved" + Repairs.complaint(repair));
      Treatments.tell(
          node,
          chart,
          saved ? "a capture was saved on the collector" : "no capture could be saved");
    } else {
      chart.attempt = repair;
      Treatments.tell(
          node, chart, repair.action().title() + Treatment.RAN + Repairs.complaint(repair));
    }
  }

  /** The site has said no to this repair, and a dearer one is no way around that. */
  static void stepWasVetoed(Draft node, Chart chart, Repair repair) {
    String told = repair.action().title() + " was refused by the site's hook: " + repair.detail();
    Treatments.tell(node, chart, told);
    chart.next = chart.steps.size();
    if (chart.orderedBy == null) {
      Quarantines.begin(
          node,
          chart,
          chart.reason()
              + ": "
              + told
              + ". Once the hook allows it, order the step with 'rackmedic repair "
              + node.name
              + " "
              + repair.action().type().word()
              + "'");
    }
  }

  /**
   * It is tried again if what stopped it will pass. A lost result spends an attempt, so that cannot
   * go on for ever.
   */
  static void stepDidNotRun(Draft node, Chart chart, Repair repair, boolean passing) {
    long interruptions =
        node.attempts.stream()
            .filter(attempt ->
                attempt.outcome() == Outcome.INTERRUPTED
                    && attempt.action().equals(repair.action().title())
                    && !attempt.endedAt().isBefore(chart.openedAt))
            .count();
    if (repair.outcome() == Outcome.REFUSED ? !passing : interruptions >= MOST_INTERRUPTIONS) {
      skip(node, chart, repair.detail());
    } else {
      Treatments.tell(
          node,
          chart,
          repair.action().title()
              + " was "
              + (passing ? "put off" : "interrupted")
              + ": "
              + repair.detail());
    }
  }
}
