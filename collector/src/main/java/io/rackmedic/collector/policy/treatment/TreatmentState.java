package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One passage of a node through a ladder.
 *
 * @param drains whether it takes the node out of service
 * @param since when the phase, as it is shown, began
 * @param verdict why the node is in quarantine, or goes there once the steps are done
 * @param outSince since when the node has been out of service, under this treatment and those that
 *     it replaced; absent before the drain, and if that is not known
 */
public record TreatmentState(
    String id,
    boolean drains,
    Instant openedAt,
    Plan plan,
    Tests tests,
    Mandate mandate,
    Phase phase,
    Instant since,
    Log log,
    @Nullable Verdict verdict,
    @Nullable Instant outSince) {

  /** The components that can be replaced freely. The phase is not one of them. */
  public sealed interface Part permits Plan, Tests, Mandate, Log {}

  /**
   * Why the node needs a person, and who has taken it in hand.
   *
   * @param byHand whether they drained it for a reason of their own, and not to wait for a part
   */
  public record Verdict(String reason, @Nullable String acknowledgedBy, boolean byHand) {}

  public static TreatmentState open(
      String id, boolean drains, Mandate mandate, Phase phase, Instant now) {
    return new TreatmentState(
        id, drains, now, Plan.NONE, Tests.NONE, mandate, phase, now, Log.EMPTY, null, null);
  }

  /** The only way to another phase. The attempt goes along into a phase that judges it. */
  public TreatmentState after(Transition transition, @Nullable Repair attempt, Instant now) {
    Phase next = transition.next(phase, attempt);
    return in(next, next.shown() == phase.shown() ? since : now);
  }

  public TreatmentState withAttempt(@Nullable Repair attempt) {
    return phase instanceof Phase.Testing testing
        ? in(new Phase.Testing(attempt, testing.run()), since)
        : in(Phase.of(phase.shown(), attempt), since);
  }

  public TreatmentState withTestRun(Phase.@Nullable TestRun run) {
    return phase instanceof Phase.Testing
        ? in(new Phase.Testing(phase.attempt(), run), since)
        : this;
  }

  public TreatmentState withSince(Instant moment) {
    return in(phase, moment);
  }

  private TreatmentState in(Phase phase, Instant since) {
    return new TreatmentState(
        id, drains, openedAt, plan, tests, mandate, phase, since, log, verdict, outSince);
  }

  public TreatmentState with(Part part) {
    Plan plan = part instanceof Plan it ? it : this.plan;
    Tests tests = part instanceof Tests it ? it : this.tests;
    Mandate mandate = part instanceof Mandate it ? it : this.mandate;
    Log log = part instanceof Log it ? it : this.log;
    return new TreatmentState(
        id, drains, openedAt, plan, tests, mandate, phase, since, log, verdict, outSince);
  }

  public TreatmentState withVerdict(@Nullable String reason, @Nullable String acknowledgedBy) {
    return withVerdict(
        reason == null ? null : new Verdict(reason, acknowledgedBy, isDrainedByHand()));
  }

  public boolean isDrainedByHand() {
    return verdict != null && verdict.byHand();
  }

  public TreatmentState withVerdict(@Nullable Verdict verdict) {
    return new TreatmentState(
        id, drains, openedAt, plan, tests, mandate, phase, since, log, verdict, outSince);
  }

  public TreatmentState withOutSince(@Nullable Instant moment) {
    return new TreatmentState(
        id, drains, openedAt, plan, tests, mandate, phase, since, log, verdict, moment);
  }

  public Optional<Duration> timeOutOfService(Instant now) {
    return Optional.ofNullable(outSince).map(start -> Duration.between(start, now));
  }

  public @Nullable String acknowledgedBy() {
    return verdict == null ? null : verdict.acknowledgedBy();
  }

  public String verdictOr(String otherwise) {
    return verdict == null ? otherwise : verdict.reason();
  }

  public List<Finding> evidence() {
    return plan.evidence();
  }

  public boolean isOrdered() {
    return mandate.orderedBy() != null;
  }

  /** Nothing is broken, so no job is ended to hurry it. */
  public boolean isPlannedWork() {
    return isDrainedByHand() || plan.ladder().equals(Treatment.ROLLOUT);
  }

  public boolean isApproved() {
    return mandate.covers(plan);
  }

  /** A drain that has been granted and is not yet in force counts too. */
  public boolean keepsNodeOut() {
    return drains && !(phase instanceof Phase.Proposed);
  }

  /** What it is for, in a few words. */
  public String reason() {
    if (isDrainedByHand()) {
      return verdictOr("");
    }
    int faults = evidence().size();
    if (faults > 0) {
      return evidence().getFirst().title() + (faults > 1 ? " +" + (faults - 1) : "");
    }
    String what = plan.steps().isEmpty() ? "tests" : plan.steps().getFirst().title();
    return what + (isOrdered() ? ", ordered by " + mandate.orderedBy() : "");
  }

  public Treatment view() {
    return new Treatment(
        id,
        plan.ladder(),
        plan.evidence(),
        drains,
        plan.steps(),
        tests.kinds(),
        phase.shown(),
        openedAt,
        since,
        plan.next(),
        phase.attempt(),
        tests.passed(),
        plan.unproven(),
        log.lines(),
        mandate.orderedBy(),
        mandate.heldAfterOrder(),
        mandate.approvedPlan(),
        verdict == null ? null : verdict.reason(),
        tests.state() == Treatment.TestState.NOT_DUE ? null : tests.state(),
        acknowledgedBy(),
        log.repairsRun(),
        isDrainedByHand() ? true : null);
  }
}
