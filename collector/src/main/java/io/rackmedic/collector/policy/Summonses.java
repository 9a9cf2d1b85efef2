package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a node will stay as it is until someone acts, and why. */
final class Summonses {
  private static final Set<String> FOR_A_REMEDY =
      Stream.of(Guard.ATTEMPTS_SPENT, Guard.NODE_LIMIT, Guard.APPROVAL, Guard.FLEET_LIMIT)
          .map(Guard::word)
          .collect(Collectors.toUnmodifiableSet());

  private Summonses() {}

  /** The first that applies. */
  static Optional<Escalation> of(NodeState node) {
    return forError(node)
        .or(() -> forDeath(node))
        // That a harmless repair has failed says more than the drain that is proposed after it.
        .or(() -> forTreatment(node).filter(_ -> node.isOutOfService()))
        .or(() -> forRemedy(node))
        .or(() -> forTreatment(node))
        .or(() -> forFailureInService(node))
        .or(() -> forHungDriver(node));
  }

  private static Optional<Escalation> forError(NodeState node) {
    return Optional.ofNullable(node.error())
        .map(error ->
            summons(
                Escalation.Cause.INTERNAL_ERROR,
                "the collector failed on this node, and tries again each minute: " + error,
                node.findings().stream().filter(Finding::isOpenFault),
                List.of()));
  }

  private static Optional<Escalation> forDeath(NodeState node) {
    Treatment treatment = node.treatment();
    return node.findings().stream()
        .filter(finding ->
            DeadNodes.isVerdict(finding)
                && node.isDead()
                && !node.isInPersonsHands()
                && !node.faults().isDeclined(finding)
                && !node.faults().isSilenceShared()
                && (treatment == null || treatment.phase() != Treatment.Phase.QUARANTINED))
        .findFirst()
        .map(dead -> summons(Escalation.Cause.DEAD, dead.evidence(), Stream.of(dead), List.of()));
  }

  private static Optional<Escalation> forFailureInService(NodeState node) {
    Wait wait = node.passing().waitsFor();
    return Optional.ofNullable(node.passing().failedInService())
        .map(fault ->
            summons(
                Escalation.Cause.IN_SERVICE,
                "it has failed and still takes jobs" + (wait == null ? "" : ": " + wait.reason()),
                Stream.of(fault),
                List.of()));
  }

  private static Optional<Escalation> forTreatment(NodeState node) {
    Treatment treatment = node.treatment();
    Wait wait = node.passing().waitsFor();
    if (treatment == null || wait == null || !wait.needsPerson()) {
      return Optional.empty();
    }
    Escalation.Cause cause =
        switch (treatment.phase()) {
          case QUARANTINED -> Escalation.Cause.QUARANTINE;
          case GIVEN_UP -> Escalation.Cause.REPAIR_FAILED;
          default -> causeOf(wait.guard());
        };
    return Optional.of(
        summons(
            cause,
            wait.reason(),
            Stream.concat(
                treatment.evidence().stream().filter(fault -> fault.isAmong(node.findings())),
                Stream.concat(
                    node.findings().stream()
                        .filter(finding -> finding.shownSeverity() == Severity.FAILED),
                    treatment.evidence().stream())),
            treatment.repairsRun()));
  }

  private static Optional<Escalation> forRemedy(NodeState node) {
    return node.waiting().stream()
        .filter(waiting -> FOR_A_REMEDY.contains(waiting.guard()))
        .findFirst()
        .map(waiting ->
            summons(
                causeOf(waiting.guard()),
                waiting.action().title() + ": " + waiting.reason(),
                node.findings().stream()
                    .filter(
                        finding -> Remedy.actionFor(finding).equals(Optional.of(waiting.action()))),
                node.stored().attempts().stream()
                        .anyMatch(attempt ->
                            attempt.action().equals(waiting.action().title())
                                && attempt.outcome() != Outcome.REFUSED)
                    ? List.of(waiting.action().type().word())
                    : List.of()));
  }

  /**
   * No ladder is for it, and the jobs that a drain waits for may be hanging too. Once those have
   * gone, the treatment speaks for the node.
   */
  private static Optional<Escalation> forHungDriver(NodeState node) {
    Treatment treatment = node.treatment();
    return node.stored().findings().stream()
        .filter(finding ->
            finding.is(FindingKind.DRIVER_HUNG)
                && finding.isOpenFault()
                && !node.isInPersonsHands()
                && !node.faults().isInIncident(finding)
                && (treatment == null
                    || !treatment.keepsNodeOut()
                    || treatment.phase() == Treatment.Phase.DRAINING))
        .findFirst()
        .map(hang ->
            summons(Escalation.Cause.DRIVER_HUNG, hang.evidence(), Stream.of(hang), List.of()));
  }

  private static Escalation.Cause causeOf(String guard) {
    return Word.find(Guard.class, guard)
        .map(known ->
            switch (known) {
              case APPROVAL -> Escalation.Cause.APPROVAL;
              case ATTEMPTS_SPENT -> Escalation.Cause.REPAIR_FAILED;
              case NODE_LIMIT -> Escalation.Cause.NODE_LIMIT;
              case FLEET_LIMIT, OUT_OF_SERVICE_LIMIT -> Escalation.Cause.FLEET_LIMIT;
              default -> Escalation.Cause.STUCK;
            })
        .orElse(Escalation.Cause.STUCK);
  }

  private static Escalation summons(
      Escalation.Cause cause, String reason, Stream<Finding> worstFirst, List<String> tried) {
    Optional<Finding> worst = worstFirst.findFirst();
    return new Escalation(
        cause.word(),
        reason,
        worst
            .map(fault ->
                OutsideAlert.behind(fault)
                    .filter(name -> !name.equals(fault.device()))
                    .map(name -> fault.title() + " (" + name + ")")
                    .orElse(fault.title()))
            .orElse(""),
        worst.map(Finding::evidence).orElse(""),
        tried);
  }
}
