package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.escalation.Deadlines;
import io.rackmedic.collector.policy.fault.DeadNodes;
import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the treatment's tests one after the other, until all have passed or one has failed. */
final class TestingPhase {
  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final Duration RETRY_WHEN_OVERDUE = Duration.ofMinutes(15);
  private static final Duration GIVE_UP_AFTER = Duration.ofHours(6);

  private TestingPhase() {}

  static void began(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    List<TestKind> kinds = treatment.tests().kinds();
    if (treatment.drains() && tx.node().scheduler().hasClaim(ForeignClaim::isLiftable)) {
      // A sound cable is no answer to "Kill task failed".
      kinds = Planner.testsFor(tx.node(), Stream.concat(Stream.of(TestKind.GPU), kinds.stream()));
    }
    tx.set(new Tests(kinds, 0, treatment.tests().state()));
  }

  /** While a test runs. A hold or a stop ends it without a verdict, and it is run again after. */
  static Next watch(Transaction tx) {
    if (Guards.isPaused(tx)) {
      stop(tx);
    }
    return Next.waitFor(Pending.TEST, nameOfCurrent(tx) + " is running");
  }

  static void stop(Transaction tx) {
    if (tx.treatment().phase() instanceof Phase.Testing testing && testing.isRunning()) {
      tx.add(new Effect.StopTest());
    }
    tx.setTreatment(tx.treatment().withTestRun(null));
  }

  static Next next(Transaction tx, Phase.@Nullable TestRun last) {
    TreatmentState treatment = tx.treatment();
    Tests tests = treatment.tests();
    if (tests.passed() >= tests.kinds().size()) {
      return allPassed(tx, treatment);
    }
    if (last == null) {
      return start(tx);
    }
    String name = nameOfCurrent(tx);
    if (last.verdict() == TestVerdict.FAILED) {
      return Outcomes.failed(tx, name + " failed: " + last.summary());
    }
    if (last.verdict() != TestVerdict.PASSED) {
      return couldNotTell(tx, name, last);
    }
    tx.setTreatment(treatment.withTestRun(null).with(treatment.plan().withUnproven(false)));
    tx.set(new Tests(tests.kinds(), tests.passed() + 1, tests.state()));
    tx.log(name + " passed: " + last.summary());
    return new Next.Again();
  }

  private static Next allPassed(Transaction tx, TreatmentState treatment) {
    Tests tests = treatment.tests();
    // A ladder with no test has proved nothing for which the scheduler's own drain may be lifted.
    if (!tests.kinds().isEmpty() || tests.areDue()) {
      tx.set(tests.with(Treatment.TestState.PASSED));
    }
    if (ProbationPhase.takesTime(treatment)) {
      String passed = tests.kinds().isEmpty() ? "" : "its test has passed; ";
      String length = Durations.format(tx.healing().probation());
      tx.note(HistoryEntry.Type.PROBATION, passed + "the node must now stay healthy for " + length);
    }
    return new Next.Go(Transition.TESTS_PASSED);
  }

  private static Next couldNotTell(Transaction tx, String name, Phase.TestRun last) {
    if (Verification.of(tx) instanceof Verification.Faulty(String why)) {
      return Outcomes.failed(tx, name + " could not tell, and " + why);
    }
    Optional<Diagnosis> other = Outcomes.nextFault(tx).filter(found -> isAnother(tx, found));
    if (other.isPresent()) {
      // That fault may be why the test cannot tell. What is still open after it is treated anew.
      Outcomes.abandonAttempt(tx);
      return Outcomes.turnTo(tx, other.get());
    }
    if (Deadlines.hasWaited(tx, GIVE_UP_AFTER) && !Guards.isPaused(tx)) {
      Outcomes.abandonAttempt(tx);
      return Outcomes.quarantine(tx, name + " could never tell: " + last.summary());
    }
    return tx.hasPassed(last.at(), Deadlines.isOverdue(tx) ? RETRY_WHEN_OVERDUE : RETRY)
        ? start(tx)
        : Next.waitFor(
            Pending.UNTESTED, name + " could not tell, and will be tried again: " + last.summary());
  }

  private static boolean isAnother(Transaction tx, Diagnosis found) {
    Plan plan = tx.treatment().plan();
    return !found.ladder().name().equals(plan.ladder())
        && plan.evidence().stream()
            .noneMatch(fault -> tx.healing().belongsTo(fault, found.ladder()))
        && !found.faults().stream().allMatch(DeadNodes::isDeath);
  }

  private static Next start(Transaction tx) {
    NodeState node = tx.node();
    if (node.scheduler().hasLostNode()) {
      return Outcomes.LOST_BY_SCHEDULER;
    }
    for (Finding finding : node.reported().findings()) {
      // A fault that was open before its grace began is unconfirmed, though its check can see.
      if (finding.status() == FaultStatus.IN_GRACE
          || (finding.status() == FaultStatus.UNCONFIRMED && !node.reported().hides(finding))) {
        return Next.waitFor(
            Pending.UNSEEN, "the test waits, since " + finding.title() + " may still clear");
      }
    }
    return Next.ifAllowed(
        tx,
        Move.TEST,
        () -> {
          tx.add(new Effect.StartTest(request(tx), tx.treatment().mandate().orderedBy()));
          tx.setTreatment(tx.treatment().withTestRun(new Phase.TestRun(tx.now(), null, "")));
          return new Next.Again();
        });
  }

  /** The soak is for the cables under suspicion. With none, every port gets a short test. */
  private static TestRequest request(Transaction tx) {
    boolean link = tx.treatment().tests().current() == TestKind.LINK;
    List<String> ports =
        link
            ? Ports.behind(tx.node(), tx.treatment().evidence()).stream().map(Port::name).toList()
            : List.of();
    String soak = ports.isEmpty() ? null : tx.healing().soak().toSeconds() + "s";
    TestRequest.Kind kind = link ? TestRequest.Kind.LINK : TestRequest.Kind.GPU;
    return new TestRequest(kind, tx.node().name(), null, ports, soak, null, null, null)
        .followedBy(link ? List.of() : afterSelfTest(tx.node()));
  }

  /** Each repair of a GPU trains its NVLinks again. And only a burn can answer for a failed one. */
  private static List<TestRequest.Kind> afterSelfTest(NodeState node) {
    Predicate<TestKind> hasFailed =
        kind ->
            node.own().tests().stream()
                .anyMatch(test -> test.is(kind) && test.verdict() == TestVerdict.FAILED);
    var kinds = new ArrayList<TestRequest.Kind>();
    if ((node.inventory().hasNvlinks() || hasFailed.test(TestKind.COPIES))
        && node.connection().offers(ActionType.TEST_COPIES)) {
      kinds.add(TestRequest.Kind.COPIES);
    }
    if (hasFailed.test(TestKind.BURN)) {
      kinds.add(TestRequest.Kind.BURN);
    }
    return kinds;
  }

  private static String nameOfCurrent(Transaction tx) {
    return "the " + tx.treatment().tests().current().word() + " test";
  }
}
