package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;

/** Whether a node is out of the scheduler's reach and has no job left. */
public final class Idleness {
  private Idleness() {}

  public static Optional<String> schedulerTrouble(Transaction tx) {
    Observation seen = tx.node().scheduler().observation();
    return switch (tx.fleet().scheduler()) {
      case NONE -> Optional.empty();
      case DOWN -> Optional.of("the scheduler does not answer");
      case UP ->
          seen == null
              ? Optional.of("the scheduler has not been asked about it yet")
              : Optional.ofNullable(seen.problem()).map("the scheduler refuses: "::concat);
    };
  }

  /** Both the scheduler and the node must say that a treatment's drain has emptied it. */
  static Optional<String> whyNotIdle(Transaction tx) {
    List<String> users = tx.freshReport().map(NodeReport::users).orElse(null);
    List<String> reasons =
        users == null ? List.of("the node has not confirmed the drain yet") : users;
    return whyNotDrained(tx).or(() -> reasons.stream().findFirst().map(it -> Texts.clip(it, 200)));
  }

  /**
   * A test gives way to a job that comes. A repair cannot, so a mere reservation will not do for
   * it.
   */
  public static Optional<String> whyNotDrained(Transaction tx) {

    TreatmentState treatment = tx.treatment();
    SchedulerState scheduler = tx.node().scheduler();
    return scheduler
        .status()
        .filter(
            it -> Boolean.TRUE.equals(it.admitsJobs()) && it.hasClaim(ForeignClaim::stopsRepairs))
        .map(status ->
            "it still takes jobs while someone works on it (%s). Drain or cordon it yourself"
                .formatted(status.foreign()))
        .or(() -> whyNotEmpty(tx, Claim.toDrain(treatment.id()), treatment.isOrdered()));
  }

  /** Why the order of the test that has reserved the node must wait, if one has. */
  public static Optional<String> whyNotReadyForTest(Transaction tx) {
    NodeState node = tx.node();
    Reservation reservation = node.testUse().reservation();
    if (reservation == null) {
      return Optional.empty();
    }
    if (tx.isOutOfTouch()) {
      return Optional.of("its agent has been out of touch");
    }
    if (node.own().hasClone()) {
      return Optional.of("two machines claim its name");
    }
    if (node.repairs().running() != null || tx.freshReport().isEmpty()) {
      return Optional.of("a repair or a test is still running there");
    }
    return node.hold()
        .map(hold -> "it is on hold by " + hold.author())
        .or(node.scheduler()::foreignWork)
        .filter(_ -> !reservation.ordered())
        .or(() -> schedulerTrouble(tx))
        .or(() -> whyNotEmpty(tx, node.scheduler().desired().claim(), reservation.ordered()))
        .or(() -> Optional.ofNullable(Guards.storeDown(tx)));
  }

  /** For an operator's order, someone else's drain will do as well as ours. */
  private static Optional<String> whyNotEmpty(Transaction tx, Claim claim, boolean ordered) {
    if (tx.fleet().scheduler() == StepContext.Link.NONE) {
      return Optional.empty();
    }
    SchedulerState scheduler = tx.node().scheduler();
    boolean out =
        scheduler.shows(SchedulerStatus::drainedByUs)
            || scheduler.hasClaim(other -> other.stopsRepairs() ? ordered : other.servesAsDrain())
            || (ordered && scheduler.lacksNode());
    return out && scheduler.wasSeenUnder(claim)
        ? scheduler.jobs()
        : Optional.of("the scheduler has not confirmed the drain yet");
  }
}
