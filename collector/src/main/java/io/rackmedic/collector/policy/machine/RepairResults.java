package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.fault.TestResults;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.PowerState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Follows the repair that is under way until it has run, has been refused or is lost. */
public final class RepairResults {
  /** How long to wait for a node that says nothing more about a repair. */
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  /** The same for one that says that it is still at it. */
  private static final Duration TIMEOUT_WHILE_BUSY = Duration.ofHours(1);

  private static final int MAX_INTERRUPTIONS = 3;

  private RepairResults() {}

  public static void take(Transaction tx, String id, ActionResult result) {
    if (result.unrestored() != null && tx.node().isKeptOut()) {
      // However well the tests go, jobs would miss it.
      String why = "a repair could not put everything back: " + result.unrestored();
      tx.setTreatment(tx.treatment().withVerdict(why, tx.treatment().acknowledgedBy()));
    }
    Repair running = tx.node().repairs().running();
    PowerState.Cycle cycle = tx.node().power().cycle();
    if (running == null || !running.id().equals(id)) {
      takeOther(tx, id, result);
    } else if (cycle != null) {
      PowerCycles.takeAgentsResult(tx, cycle, result);
    } else if (running.resultAt() == null) {
      Repair repair = running.withSteps(result.steps(), tx.now());
      RepairRecords.store(tx, repair);
      switch (result.status()) {
        case REFUSED -> refused(tx, repair, result);
        case INTERRUPTED -> interrupted(tx, repair, result.detail());
        case RAN -> {}
      }
    }
  }

  /** The result of a test's order, or one that comes late. */
  private static void takeOther(Transaction tx, String id, ActionResult result) {
    NodeState node = tx.node();
    if (node.testUse().reservation() == null || !id.equals(node.testUse().orderId())) {
      TestResults.takeAbandoned(tx, result.tests());
    }
    if (id.equals(node.testUse().orderId())) {
      tx.set(tx.node().testUse().withOrder(null));
    }
    tx.add(new Effect.Answer(id, result));
    Repair attempt = node.attempt();
    if (attempt != null
        && attempt.id().equals(id)
        && !(attempt.action() instanceof Action.PowerCycle)) {
      // A reboot is seen to have happened before its result is heard.
      Repair completed = attempt.withSteps(result.steps(), requireNonNull(attempt.resultAt()));
      tx.setTreatment(tx.treatment().withAttempt(completed));
      tx.add(new Effect.Store(completed));
    } else if (!result.steps().isEmpty() && result.tests().isEmpty()) {
      String what =
          id.equals(Event.Result.RESTORING)
              ? "the agent put back what an interrupted repair had taken away: "
              : "repair " + Texts.clip(id, 64) + " had been given up, but it ran: ";
      String steps =
          result.steps().stream()
              .map(step -> step.command() + " (exit " + step.exitCode() + ") " + step.output())
              .collect(joining("; "));
      tx.note(HistoryEntry.Type.LATE_RESULT, what + Texts.clip(steps, 8000));
    }
  }

  /**
   * The first report on a connection comes after all that the spool held. A command with no result
   * by then, and not running, is lost. It is never sent again, because it may have run.
   */
  public static void afterReconnect(Transaction tx, NodeReport report) {
    Repair repair = tx.node().repairs().running();
    if (repair != null && repair.resultAt() == null && !repair.id().equals(report.busyWith())) {
      String why = "the node came back with no result for it";
      PowerState.Cycle cycle = tx.node().power().cycle();
      if (cycle == null) {
        interrupted(tx, repair, why);
      } else {
        PowerCycles.takeAgentsResult(tx, cycle, ActionResult.interrupted(why));
      }
    }
  }

  public static void followUp(Transaction tx) {
    NodeState node = tx.node();
    Repair repair = node.repairs().running();
    if (repair == null || node.power().cycle() != null) {
      return;
    }
    boolean reboot = repair.action() instanceof Action.Reboot;
    boolean ran = repair.resultAt() != null;
    NodeReport last = node.connection().report();
    Duration timeout = timeoutFor(repair, last != null && repair.id().equals(last.busyWith()));
    if (isStep(node, repair) && (ran || (reboot && !repair.bootId().equals(node.bootId())))) {
      stepRan(tx, ran ? repair : repair.withSteps(List.of(), tx.now()));
    } else if (ran && tx.freshReport().isPresent()) {
      Remedies.judge(tx, repair, tx.freshReport().get());
    } else if ((!reboot || node.isUp())
        && tx.hasPassed(requireNonNullElse(repair.resultAt(), repair.orderedAt()), timeout)) {
      String why = "the agent reported nothing about it for " + Durations.format(timeout);
      if (ran) {
        RepairRecords.conclude(tx, repair, Outcome.UNVERIFIED, why);
      } else {
        interrupted(tx, repair, why);
      }
    }
  }

  private static Duration timeoutFor(Repair repair, boolean busy) {
    Duration usual = busy ? TIMEOUT_WHILE_BUSY : TIMEOUT;
    return repair.action() instanceof Action.RunScript script
        ? usual.plusSeconds(script.seconds())
        : usual;
  }

  private static boolean isStep(NodeState node, Repair repair) {
    return node.treatment() != null && node.treatment().id().equals(repair.treatment());
  }

  /** A capture is not a repair, so there is nothing in it to judge. */
  static void stepRan(Transaction tx, Repair repair) {
    tx.add(new Effect.Store(repair));
    tx.set(tx.node().repairs().withRunning(null));
    TreatmentState treatment = tx.treatment();
    tx.set(treatment.plan().at(treatment.plan().next() + 1));
    String complaint = repair.complaint();
    if (!(repair.action() instanceof Action.SaveCapture)) {
      tx.set(treatment.log().adding(repair.action().type()));
      tx.log(repair.action().title() + " ran" + complaint);
      TreatmentMachine.go(tx, Transition.STEP_RAN, repair);
    } else if (repair.steps().stream().anyMatch(Step::succeeded)) {
      String how = "fetch it with 'rackmedic fetch-capture " + repair.node() + "'";
      RepairRecords.conclude(tx, repair, Outcome.REPAIRED, how);
      tx.log("a capture was saved on the collector");
    } else {
      RepairRecords.conclude(tx, repair, Outcome.FAILED, "no capture was saved" + complaint);
      tx.log("no capture could be saved");
    }
  }

  /** A step is tried again if what stopped it will pass, and otherwise passed over. */
  static void refused(Transaction tx, Repair repair, ActionResult result) {
    RepairRecords.conclude(tx, repair, Outcome.REFUSED, result.detail());
    if (!isStep(tx.node(), repair)) {
      return;
    }
    if (Boolean.TRUE.equals(result.vetoed())) {
      vetoed(tx, repair.action(), result.detail());
    } else if (Boolean.TRUE.equals(result.passing())) {
      tx.log(repair.action().title() + " was postponed: " + result.detail());
    } else {
      RepairPhase.skipStep(tx, result.detail());
    }
  }

  /** The site has said no to this repair, and a more disruptive one is no way around that. */
  private static void vetoed(Transaction tx, Action action, String detail) {
    String text = action.title() + " was refused by the site's hook: " + detail;
    tx.log(text);
    TreatmentState treatment = tx.treatment();
    tx.set(treatment.plan().at(treatment.plan().steps().size()));
    Upgrades.stepFailed(tx, text);
    if (!treatment.isOrdered()) {
      String why =
          "%s: %s. Once the hook allows it, order the step with 'rackmedic repair %s %s'"
              .formatted(treatment.reason(), text, tx.node().name(), action.type().word());
      TreatmentMachine.apply(tx, Outcomes.quarantine(tx, why));
    }
  }

  /** A step whose result is lost is tried again, but not for ever. */
  private static void interrupted(Transaction tx, Repair repair, String why) {
    RepairRecords.conclude(tx, repair, Outcome.INTERRUPTED, why);
    if (!isStep(tx.node(), repair)) {
      return;
    }
    if (repair.action() instanceof Action.RunScript) {
      // Nobody knows how far it came, or whether it is safe to run twice.
      tx.set(tx.treatment().log().adding(ActionType.RUN_SCRIPT));
      tx.log(repair.action().title() + " was interrupted: " + why);
      Upgrades.stepFailed(tx, why);
      return;
    }
    Instant since = tx.treatment().openedAt();
    var attempts =
        tx.node().repairs().attemptsAt(repair.action()).filter(it -> !it.endedAt().isBefore(since));
    long times = attempts.filter(it -> it.outcome() == Outcome.INTERRUPTED).count();
    if (times >= MAX_INTERRUPTIONS) {
      RepairPhase.skipStep(tx, why);
    } else {
      tx.log(repair.action().title() + " was interrupted: " + why);
    }
  }
}
