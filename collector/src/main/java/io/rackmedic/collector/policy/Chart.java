package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.wire.Secrets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A treatment while one step changes it. See {@link Treatment} for what the fields mean. */
final class Chart {
  final String id;
  final boolean drains;
  final Instant openedAt;
  final List<String> tried;
  String ladder = "";
  List<Finding> evidence = List.of();
  List<Action> steps = List.of();
  List<TestKind> tests = List.of();
  Treatment.Phase phase;
  Instant since;
  int next;
  @Nullable Repair attempt;
  int testsPassed;
  boolean unproven;
  @Nullable String orderedBy;
  boolean heldSinceOrder;
  @Nullable String approved;
  @Nullable String verdict;
  Treatment.TestState testState = Treatment.TestState.NOT_DUE;
  @Nullable String acknowledgedBy;

  private static final int MOST_TRIED = 30;

  Chart(String id, boolean drains, Treatment.Phase phase, Instant now, List<String> tried) {
    this.id = id;
    this.drains = drains;
    this.phase = phase;
    this.openedAt = now;
    this.since = now;
    this.tried = new ArrayList<>(tried);
  }

  static Chart of(Treatment stored) {
    var chart =
        new Chart(stored.id(), stored.drains(), stored.phase(), stored.openedAt(), stored.tried());
    chart.ladder = stored.ladder();
    chart.evidence = stored.evidence();
    chart.steps = stored.steps();
    chart.tests = stored.tests();
    chart.since = stored.since();
    chart.next = stored.next();
    chart.attempt = stored.attempt();
    chart.testsPassed = stored.testsPassed();
    chart.unproven = stored.unproven();
    chart.orderedBy = stored.orderedBy();
    chart.heldSinceOrder = stored.heldSinceOrder();
    chart.approved = stored.approved();
    chart.verdict = stored.verdict();
    chart.testState = requireNonNullElse(stored.testState(), Treatment.TestState.NOT_DUE);
    chart.acknowledgedBy = stored.acknowledgedBy();
    return chart;
  }

  Treatment treatment() {
    return new Treatment(
        id,
        ladder,
        evidence,
        drains,
        steps,
        tests,
        phase,
        openedAt,
        since,
        next,
        attempt,
        testsPassed,
        unproven,
        List.copyOf(tried.subList(Math.max(0, tried.size() - MOST_TRIED), tried.size())),
        orderedBy,
        heldSinceOrder,
        approved,
        verdict,
        testState == Treatment.TestState.NOT_DUE ? null : testState,
        acknowledgedBy);
  }

  boolean isTestDue() {
    return testState == Treatment.TestState.DUE;
  }

  /** Whether what the scheduler set by itself may be lifted along with our drain. */
  boolean mayLiftAll() {
    return testState == Treatment.TestState.PASSED || testState == Treatment.TestState.WAIVED;
  }

  boolean keepsNodeOut() {
    return drains && phase != Treatment.Phase.PROPOSED;
  }

  /** The claim under which the scheduler is asked to take the node back. */
  String returnClaim() {
    return id + " in";
  }

  /** It changes with the faults and the steps, so that an approval covers only what was shown. */
  String plan() {
    return Secrets.hash(
            id
                + ladder
                + evidence.stream().map(Finding::title).sorted().toList()
                + steps.stream().map(Action::title).toList())
        .substring(0, 8);
  }

  boolean isApproved() {
    return orderedBy != null || plan().equals(approved);
  }

  /** The clock runs on while the phase stays the same, whatever the reason for it. */
  void become(Treatment.Phase next, Instant now) {
    if (next != phase) {
      if (!phase.mayBecome(next)) {
        throw new IllegalStateException("a treatment cannot go from " + phase + " to " + next);
      }
      phase = next;
      since = now;
    }
  }

  String reason() {
    return evidence.isEmpty()
        ? steps.stream().map(Action::title).findFirst().orElse("tests")
            + ", ordered by "
            + orderedBy
        : evidence.getFirst().title() + (evidence.size() > 1 ? " +" + (evidence.size() - 1) : "");
  }
}
