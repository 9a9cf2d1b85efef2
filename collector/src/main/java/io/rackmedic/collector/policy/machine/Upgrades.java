package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.node.Maintenance;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.runtime.settings.ProfileFile;
import java.util.Comparator;
import java.util.Optional;

/**
 * Where a rollout's treatment differs from any other that an operator has ordered: its steps all
 * run, the first setback ends them, and the node is judged by more than the faults it had.
 */
public final class Upgrades {
  private Upgrades() {}

  /** Before the machine moves. A node that has broken while it drained is repaired first. */
  public static void giveWay(Transaction tx) {
    NodeState node = tx.node();
    if (node.upgradeUnderWay().isEmpty()) {
      return;
    }
    node.openFaults()
        .filter(Finding::isFailure)
        .findFirst()
        .map(fault -> "it has " + fault.title())
        .or(() -> node.hold().map(_ -> "it is on hold"))
        .or(() -> node.scheduler().foreignWork())
        .ifPresent(why -> withdraw(tx, why));
  }

  /** After it has moved. An upgrade that has lost its treatment can no longer pass. */
  public static void review(Transaction tx, boolean wasChanged) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    if (node.upgradeUnderWay().isEmpty()
        || (node.isOutForRollout() && tx.treatment().isOrdered())) {
      return;
    }
    String why =
        treatment == null || !node.isOutForRollout()
            ? "an operator has taken it over"
            : treatment.verdictOr("it has " + treatment.reason());
    end(tx, wasChanged || node.isMidUpgrade() ? Upgrade.Stage.FAILED : Upgrade.Stage.WAITING, why);
  }

  /** Does nothing once a step has begun. */
  public static void withdraw(Transaction tx, String why) {
    NodeState node = tx.node();
    if (node.upgradeUnderWay().isPresent() && node.isOutForRollout() && !node.isMidUpgrade()) {
      dropSteps(tx);
      end(tx, Upgrade.Stage.WAITING, why);
    }
  }

  public static void end(Transaction tx, Upgrade.Stage stage, String why) {
    Maintenance maintenance = tx.node().maintenance();
    Upgrade upgrade = maintenance.upgrade();
    if (upgrade == null) {
      return;
    }
    tx.set(maintenance.withUpgrade(upgrade.ending(stage, why, tx.now())));
    String summary =
        switch (stage) {
          case PASSED -> "it has passed rollout " + upgrade.rollout();
          case FAILED -> "it has failed rollout " + upgrade.rollout() + ": " + why;
          case WAITING, UNDER_WAY ->
              "rollout " + upgrade.rollout() + " has let it go unchanged: " + why;
        };
    tx.note(HistoryEntry.Type.ROLLOUT, summary);
  }

  /** The node is about to be given back. */
  static void returning(Transaction tx) {
    if (tx.node().upgradeUnderWay().isPresent() && tx.node().isMidUpgrade()) {
      end(tx, Upgrade.Stage.PASSED, "");
    }
  }

  /** A node that has been changed goes to quarantine, and one that has not goes back. */
  static void stepFailed(Transaction tx, String why) {
    if (tx.node().upgradeUnderWay().isPresent()) {
      dropSteps(tx);
      if (tx.node().isMidUpgrade()) {
        tx.set(tx.treatment().plan().withUnproven(true));
      } else {
        end(tx, Upgrade.Stage.FAILED, why);
      }
    }
  }

  private static void dropSteps(Transaction tx) {
    Plan plan = tx.treatment().plan();
    tx.set(plan.at(plan.steps().size()));
  }

  /** What follows a script, unless it was the last step and has exited with 0. */
  static Optional<Next> afterScript(Transaction tx, Repair attempt) {
    if (!(attempt.action() instanceof Action.RunScript script)) {
      return Optional.empty();
    }
    Optional<Step> run =
        attempt.steps().stream().filter(step -> step.command().endsWith(script.path())).findFirst();
    if (run.filter(Step::succeeded).isEmpty()) {
      String how =
          run.map(Step::exitCode)
              .map(code -> " exited with " + code)
              .orElse(" could not start, or was killed at its deadline");
      return Optional.of(Outcomes.failed(tx, script.script() + how + attempt.complaint()));
    }
    if (!tx.treatment().plan().hasStepLeft()) {
      return Optional.empty();
    }
    // Until the reboot, a new driver's files may not fit the one that is loaded.
    RepairRecords.conclude(
        tx, attempt, Outcome.UNVERIFIED, "it exited with 0, and is judged after the reboot");
    return Optional.of(new Next.Go(Transition.STEP_UNJUDGED));
  }

  /** A fault that is new, or a line of the rollout's profile that is not seen to be met. */
  static Optional<Verification> doubt(Transaction tx) {
    NodeState node = tx.node();
    Upgrade upgrade = node.upgradeUnderWay().orElse(null);
    if (upgrade == null) {
      return Optional.empty();
    }
    Optional<Verification> broken =
        node.reported()
            .openFaults()
            .filter(Finding::isActiveFault)
            .filter(fault ->
                node.faults()
                    .find(fault.key())
                    .filter(it -> it.onset().isBefore(upgrade.since()))
                    .isEmpty())
            .min(Finding.WORST_FIRST)
            .map(fault -> new Verification.Faulty("it now has " + fault.title()));
    return broken.or(
        () -> Optional.ofNullable(upgrade.profile()).flatMap(text -> againstProfile(node, text)));
  }

  private static Optional<Verification> againstProfile(NodeState node, String profile) {
    return ProfileFile.parseRecorded("the profile", profile)
        .evaluate(NodeFacts.of(node.inventory()))
        .stream()
        .filter(line -> line.status() != Requirement.Status.MET)
        .min(Comparator.comparing(Requirement::status))
        .map(line ->
            line.status() == Requirement.Status.UNMET
                ? new Verification.Faulty(
                    "the profile's %s needs %s, and it has %s"
                        .formatted(line.key(), line.needed(), line.found()))
                : new Verification.Unseen("the profile's " + line.key() + " cannot be read"));
  }
}
