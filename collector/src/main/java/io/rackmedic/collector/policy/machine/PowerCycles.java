package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.guard.PowerRules;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.PowerState.Cycle;
import io.rackmedic.collector.policy.node.PowerState.Stage;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.wire.MachineIdentity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Takes the running repair through the {@link Stage}s of a power cycle. Until the switching begins,
 * any doubt ends it. From then on nothing does, until the node is known to be on.
 */
public final class PowerCycles {
  /** Well beyond the deadlines of a job on a BMC, and of the agent's hook. */
  private static final Duration ANSWER_DUE = Duration.ofMinutes(15);

  private static final int MAX_TRIES = 3;

  private PowerCycles() {}

  static void begin(Transaction tx) {
    Planner.requireTests(tx);
    MachineIdentity identity = PowerRules.identityOf(tx);
    Stage first = Stage.CHECKING_BMC;
    long epoch = tx.context().epoch();
    enter(
        tx, new Cycle(first, epoch, tx.now(), identity, tx.node().isUp(), List.of(), null), first);
  }

  private static void enter(Transaction tx, Cycle cycle, Stage stage) {
    tx.set(tx.node().power().with(cycle.in(stage, tx.context().epoch(), tx.now())));
    String id = repair(tx).id();
    kindOf(stage)
        .ifPresentOrElse(
            kind -> tx.add(new Effect.AskBmc(new BmcRequest(id, kind, cycle.identity()))),
            () -> tx.order(id, new Action.PowerCycle(), tx.treatment().mandate().orderedBy()));
  }

  private static Optional<BmcRequest.Kind> kindOf(Stage stage) {
    return switch (stage) {
      case CHECKING_BMC -> Optional.of(BmcRequest.Kind.CHECK);
      case ASKING_AGENT -> Optional.empty();
      case SWITCHING -> Optional.of(BmcRequest.Kind.CYCLE);
      case RESTORING -> Optional.of(BmcRequest.Kind.RESTORE);
    };
  }

  private static Repair repair(Transaction tx) {
    return requireNonNull(tx.node().repairs().running());
  }

  public static void takeAnswer(Transaction tx, String id, BmcRequest.Kind kind, BmcAnswer answer) {
    Cycle before = tx.node().power().cycle();
    if (before == null
        || !repair(tx).id().equals(id)
        || !kindOf(before.stage()).equals(Optional.of(kind))) {
      return;
    }
    Cycle cycle = before.after(answer.steps());
    switch (answer.status()) {
      case CONFIRMED -> goOn(tx, cycle, cycle.wasUp() ? Stage.ASKING_AGENT : Stage.SWITCHING);
      case REFUSED -> refuse(tx, cycle, ActionResult.refused(answer.detail()));
      case UNAVAILABLE -> refuse(tx, cycle, afterBmcFailed(tx, answer.detail()));
      case CYCLED -> ran(tx, cycle);
      case STAYED_ON -> {
        if (kind == BmcRequest.Kind.CYCLE) {
          failed(tx, cycle);
        } else {
          // It may have been off and on unseen, so only a boot can tell. It is not done again.
          tx.log("it is not known whether the power was cut, but the node is on");
          ran(tx, cycle);
        }
      }
      case MAY_BE_OFF -> restore(tx, cycle, answer.detail());
    }
  }

  /** A node's word counts only where it has been asked, and so cannot end the switching. */
  static void takeAgentsResult(Transaction tx, Cycle cycle, ActionResult result) {
    if (cycle.stage() != Stage.ASKING_AGENT) {
      return;
    }
    switch (result.status()) {
      case RAN -> goOn(tx, cycle.after(result.steps()), Stage.SWITCHING);
      case REFUSED -> refuse(tx, cycle.after(result.steps()), result);
      case INTERRUPTED -> refuse(tx, cycle, ActionResult.deferred(result.detail()));
    }
  }

  /** The last stage has taken time, in which the reasons for the order may have gone. */
  private static void goOn(Transaction tx, Cycle cycle, Stage next) {
    Optional<String> doubt = whyNotNow(tx, cycle);
    if (doubt.isPresent()) {
      refuse(tx, cycle, ActionResult.deferred(doubt.get()));
      return;
    }
    if (next == Stage.SWITCHING && cycle.wasUp()) {
      tx.set(tx.node().connection().withLeftAt(tx.now()));
    }
    enter(tx, cycle, next);
  }

  private static Optional<String> whyNotNow(Transaction tx, Cycle cycle) {
    NodeState node = tx.node();
    boolean connected = node.connection().session() != null;
    if ((cycle.wasUp() ? !node.isUp() : connected) || !node.bootId().equals(repair(tx).bootId())) {
      return Optional.of("the node's agent has come or gone meanwhile");
    }
    boolean needsDeath = !cycle.wasUp() && !tx.treatment().isOrdered();
    return Guards.check(tx, Move.SWITCH_OFF)
        .or(() -> needsDeath ? PowerRules.doubtAboutDeath(tx) : Optional.empty())
        .map(Blocker::text);
  }

  /** Once a person has been paged for it, a BMC that comes back must not surprise them. */
  private static ActionResult afterBmcFailed(Transaction tx, String why) {
    Instant since = tx.treatment().openedAt();
    long earlier =
        tx.node()
            .repairs()
            .attemptsAt(new Action.PowerCycle())
            .filter(attempt -> attempt.wasRefused() && !attempt.endedAt().isBefore(since))
            .count();
    return earlier + 1 < MAX_TRIES ? ActionResult.deferred(why) : ActionResult.refused(why);
  }

  /** Takes up a stage whose job was lost with the last collector, or has not answered. */
  public static void followUp(Transaction tx) {
    NodeState node = tx.node();
    Cycle cycle = node.power().cycle();
    if (cycle == null) {
      return;
    }
    boolean inherited = cycle.epoch() != tx.context().epoch();
    if (cycle.problem() != null
        && tx.freshReport().isPresent()
        && node.lastHeard().isAfter(cycle.since())) {
      // An "off" has had minutes to take effect by now, so a node that is heard is on.
      ran(tx, cycle);
    } else if (!node.power().mayBeOff()) {
      if (inherited || tx.hasPassed(cycle.since(), ANSWER_DUE)) {
        String why = inherited ? "the collector restarted" : "no answer came";
        refuse(tx, cycle, ActionResult.deferred(why + " before anything was switched"));
      } else if (cycle.stage() == Stage.ASKING_AGENT && !node.isUp()) {
        refuse(tx, cycle, ActionResult.deferred("the node's agent fell silent before it answered"));
      }
    } else if (inherited) {
      tx.log("the collector restarted during the power cycle, and makes sure that the node is on");
      enter(tx, cycle, Stage.RESTORING);
    } else if (tx.hasPassed(cycle.since(), ANSWER_DUE)) {
      restore(tx, cycle, "the job on its BMC has not ended");
    }
  }

  private static void restore(Transaction tx, Cycle cycle, String problem) {
    if (cycle.problem() == null) {
      String text = "the node may have been left off: " + problem;
      tx.log(text);
      tx.note(HistoryEntry.Type.TREATMENT, text);
    }
    enter(tx, cycle.withProblem(problem), Stage.RESTORING);
  }

  /** Whoever is about to work on the machine must be able to stop it from being switched on. */
  public static void leaveToPerson(Transaction tx, String author) {
    Cycle cycle = tx.node().power().cycle();
    if (cycle != null && cycle.stage() == Stage.RESTORING) {
      String why = author + " took the node over before it was seen to be on";
      RepairRecords.conclude(tx, end(tx, cycle), Outcome.INTERRUPTED, why);
    }
  }

  private static Repair end(Transaction tx, Cycle cycle) {
    Repair repair = repair(tx).withSteps(cycle.steps(), tx.now());
    tx.set(tx.node().power().with(null));
    tx.set(tx.node().repairs().withRunning(repair));
    return repair;
  }

  private static void refuse(Transaction tx, Cycle cycle, ActionResult result) {
    RepairResults.refused(tx, end(tx, cycle), result);
  }

  private static void ran(Transaction tx, Cycle cycle) {
    Repair repair = end(tx, cycle);
    if (repair.bootId().equals(tx.node().bootId())) {
      tx.set(tx.node().connection().withLeftAt(tx.now()));
    }
    RepairResults.stepRan(tx, repair);
  }

  private static void failed(Transaction tx, Cycle cycle) {
    Repair repair = end(tx, cycle);
    String why = "its BMC did not switch it off" + repair.complaint();
    RepairRecords.conclude(tx, repair, Outcome.FAILED, why);
    Plan plan = tx.treatment().plan();
    tx.set(plan.at(plan.next() + 1));
    tx.log("power-cycle failed: " + why);
  }
}
