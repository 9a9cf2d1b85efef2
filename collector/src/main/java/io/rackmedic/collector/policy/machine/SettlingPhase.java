package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Judges a step that has run by the readings, and gives those some time to clear. */
final class SettlingPhase {
  /** Fabric Manager and the links need this many times as long after a boot. */
  private static final int AFTER_BOOT = 2;

  private SettlingPhase() {}

  static Next next(Transaction tx, Repair attempt) {
    Optional<Next> afterScript = Upgrades.afterScript(tx, attempt);
    if (afterScript.isPresent()) {
      return afterScript.get();
    }
    Instant ranAt = requireNonNull(attempt.resultAt());
    Duration settle = tx.healing().settle();
    String complaint = attempt.complaint();
    boolean reboot = attempt.action().type().endsBoot();
    if (reboot && attempt.bootId().equals(tx.node().bootId())) {
      boolean refused = attempt.steps().stream().anyMatch(step -> step.failedIn("systemctl"));
      return refused || tx.hasPassed(ranAt, tx.healing().away())
          ? Outcomes.failed(tx, "the node did not reboot" + complaint)
          : Next.waitFor(Pending.AWAY, "it is rebooting");
    }
    long uptimeMillis = requireNonNull(tx.node().connection().session()).uptimeMillis();
    boolean settled =
        reboot ? uptimeMillis >= AFTER_BOOT * settle.toMillis() : tx.hasPassed(ranAt, settle);
    TreatmentState treatment = tx.treatment();
    return switch (Verification.of(tx)) {
      case Verification.Recovered _
          when tx.node().upgradeUnderWay().isEmpty()
              && treatment.evidence().isEmpty()
              && treatment.tests().kinds().isEmpty() -> {
        String why = "it ran" + complaint + ", with no fault to judge it by";
        RepairRecords.conclude(tx, attempt, Outcome.UNVERIFIED, why);
        yield new Next.Go(Transition.STEP_UNJUDGED);
      }
      case Verification.Recovered _ -> new Next.Go(Transition.READINGS_GOOD);
      case Verification.Unseen(String why) -> Next.waitFor(Pending.UNSEEN, why);
      case Verification.Faulty(String why) when settled -> Outcomes.failed(tx, why + complaint);
      case Verification.Faulty(String why) ->
          Next.waitFor(
              Pending.SETTLING, why + "; it has " + Durations.format(settle) + " to clear");
    };
  }
}
