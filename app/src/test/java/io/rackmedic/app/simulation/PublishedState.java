package io.rackmedic.app.simulation;

import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.finding.FindingKind;
import java.util.Optional;
import java.util.function.Predicate;

/** What the collector's metrics tell the outside: all that the referee may read of its state. */
record PublishedState(World world) {
  private Remediation care(String node) {
    return world.fleet.view().find(node).map(NodeView::careOrNone).orElse(Remediation.NONE);
  }

  boolean isMarkedOut(String node) {
    return care(node).isOutOfService();
  }

  /** A dead node is marked out of service, whether or not it has been drained. */
  boolean isMarkedDead(String node) {
    return care(node).isDead();
  }

  /** Whether it is drained for a moment to be the other end of a link test. */
  boolean isTestPartner(String node) {
    return care(node).testedFor() != null;
  }

  boolean isHeld(String node) {
    return world.view(node).filter(view -> view.hold() != null).isPresent();
  }

  boolean isCloned(String node) {
    return world.view(node).stream()
        .flatMap(view -> view.findings().stream())
        .anyMatch(finding -> finding.is(FindingKind.NODE_CLONED));
  }

  /** Why a person is paged for the node. */
  Optional<String> page(String node) {
    return Optional.ofNullable(care(node).summons()).map(Escalation::cause);
  }

  boolean isInIncident(String node, Predicate<String> symptoms) {
    return care(node).incidents().stream().map(Incident::symptom).anyMatch(symptoms);
  }

  /** {@code RackmedicFindingsStale} pages for the whole fleet. */
  boolean areFindingsStale() {
    return world.fleet.view().areFindingsStale();
  }

  /** As does {@code RackmedicFleetSilent}. */
  boolean isFleetSilent() {
    return world.fleet.view().all().stream().filter(entry -> !entry.view().up()).count() * 2
        > Setup.NODES.size();
  }
}
