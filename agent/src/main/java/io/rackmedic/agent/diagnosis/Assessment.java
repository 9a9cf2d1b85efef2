package io.rackmedic.agent.diagnosis;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import java.util.List;

/** What the checks made of one snapshot. */
public record Assessment(List<Finding> findings, List<BlindSpot> blindSpots) {
  public Health health() {
    return Health.of(findings, blindSpots.isEmpty());
  }
}
