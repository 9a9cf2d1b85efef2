package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.escalation.Deadlines;
import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Moves a node's treatment as far as it can go now. Each phase says what is {@link Next}, and only
 * this class acts on that. {@link Transition} lists the ways between the phases.
 */
public final class TreatmentMachine {
  private static final int MAX_MOVES = 24;

  private TreatmentMachine() {}

  public static void advance(Transaction tx) {
    if (tx.node().treatment() == null && (tx.freshReport().isPresent() || tx.node().isDead())) {
      Diagnosis.of(tx).ifPresent(diagnosis -> Planner.propose(tx, diagnosis));
    }
    boolean moved = true;
    for (int moves = 0; moved && moves < MAX_MOVES && tx.node().treatment() != null; moves++) {
      Next next = next(tx, tx.treatment());
      apply(tx, next);
      moved = !(next instanceof Next.Stay || next instanceof Next.Undecided);
    }
    if (tx.node().treatment() == null) {
      tx.set(tx.node().waits().with(Diagnosis.waitToLast(tx), false));
    } else {
      Deadlines.excuseWaiting(tx);
    }
  }

  private static Next next(Transaction tx, TreatmentState treatment) {
    Optional<Next> first = beforePhase(tx, treatment).or(() -> yieldToOtherFault(tx, treatment));
    if (first.isPresent()) {
      return first.get();
    }
    return switch (treatment.phase()) {
      case Phase.Probation _, Phase.Returning _ when treatment.tests().areDue() ->
          new Next.Go(Transition.TESTS_DUE);
      case Phase.Proposed _ -> ProposedPhase.next(tx);
      case Phase.Draining _, Phase.Repairing _ -> RepairPhase.next(tx);
      case Phase.Settling settling -> SettlingPhase.next(tx, settling.attempt());
      case Phase.Testing testing -> TestingPhase.next(tx, testing.run());
      case Phase.Probation _ -> ProbationPhase.next(tx);
      case Phase.Returning _ -> ReturningPhase.next(tx);
      case Phase.Quarantined _, Phase.GivenUp _ -> QuarantinePhase.next(tx);
    };
  }

  /**
   * A phase is asked only with a fresh report, and with no repair or test running. This is what
   * happens otherwise, so a phase that must move on a silent node needs a case here.
   */
  private static Optional<Next> beforePhase(Transaction tx, TreatmentState treatment) {
    NodeState node = tx.node();
    Repair running = node.repairs().running();
    return Optional.ofNullable(
        switch (treatment.phase()) {
          case Phase.Quarantined _ -> QuarantinePhase.next(tx);
          case Phase.Proposed _ when node.isDead() ->
              yieldToOtherFault(tx, treatment).orElseGet(() -> ProposedPhase.next(tx));
          case Phase _ when node.isDead() && !treatment.drains() ->
              yieldToOtherFault(tx, treatment).orElseGet(() -> SilentPhase.justWait(tx));
          case Phase.Testing testing when testing.isRunning() -> TestingPhase.watch(tx);
          case Phase.Returning _ when running == null && ReturningPhase.needsNoAgent(node) ->
              ReturningPhase.next(tx);
          case Phase _ when !node.isUp() -> SilentPhase.next(tx);
          case Phase _ when running != null ->
              treatment.id().equals(running.treatment())
                  ? new Next.Stay(null)
                  : Next.waitFor(Pending.REPAIR, running.action().title() + " is running");
          default -> tx.freshReport().isEmpty() ? new Next.Undecided() : null;
        });
  }

  /** A treatment that keeps the node in service must not stand in the way of one that drains. */
  private static Optional<Next> yieldToOtherFault(Transaction tx, TreatmentState treatment) {
    if (treatment.keepsNodeOut() || treatment.isOrdered()) {
      return Optional.empty();
    }
    Optional<Diagnosis> other =
        Diagnosis.of(tx)
            .filter(found -> found.ladder().drains() != treatment.drains())
            .filter(found -> found.ladder().drains() || !treatment.tests().areDue());
    other.ifPresent(diagnosis -> {
      apply(tx, Outcomes.close(tx, "another fault comes first"));
      Planner.propose(tx, diagnosis);
    });
    return other.map(_ -> new Next.Again());
  }

  /** Operators' commands and the results of repairs come through here too. */
  public static void apply(Transaction tx, Next next) {
    switch (next) {
      case Next.Go(Transition transition) -> go(tx, transition, tx.treatment().phase().attempt());
      case Next.Stay(Blocker blocker) -> {
        boolean needsPerson = blocker != null && Deadlines.needsPerson(tx, blocker.reason());
        tx.set(tx.node().waits().with(blocker, needsPerson));
      }
      case Next.End(HistoryEntry entry) -> {
        tx.remember(entry);
        tx.setTreatment(null);
      }
      case Next.Again _, Next.Undecided _ -> {}
    }
  }

  static void go(Transaction tx, Transition transition, @Nullable Repair attempt) {
    boolean wasOut = tx.node().isKeptOut();
    tx.setTreatment(tx.treatment().after(transition, attempt, tx.now()));
    if (!wasOut && tx.node().isKeptOut()) {
      tx.setTreatment(tx.treatment().withOutSince(tx.node().diedAt().orElse(tx.now())));
    }
    if (transition == Transition.DRAIN) {
      ProposedPhase.drainBegan(tx);
    } else if (tx.node().isIn(Phase.Testing.class)) {
      TestingPhase.began(tx);
    }
  }
}
