package io.rackmedic.agent.diagnosis;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import java.util.List;

/**
 * What the checks made of one snapshot.
 *
 * @param uncleared blind spots that count only where they hide an open fault
 */
public record Assessment(
    List<Finding> findings, List<BlindSpot> blindSpots, List<BlindSpot> uncleared) {
  public Assessment(List<Finding> findings, List<BlindSpot> blindSpots) {
    this(findings, blindSpots, List.of());
  }

  public Health health() {
    return Health.of(findings, blindSpots.isEmpty());
  }
}
