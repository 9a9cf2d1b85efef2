package io.rackmedic.agent.diagnosis;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.profile.Requirement;
import java.util.List;
import java.util.stream.Stream;

/** What a profile adds to the verdict on a node. */
public final class ProfileFit {

  private ProfileFit() {}

  /**
   * Adds a finding for each line that is not met, and a blind spot for each that cannot be told.
   */
  public static Assessment addTo(Assessment assessment, List<Requirement> requirements) {

    return new Assessment(
        Finding.worstOfEach(
            Stream.concat(
                    assessment.findings().stream(),
                    requirements.stream().flatMap(line -> line.finding().stream()))
                .toList()),
        Stream.concat(
                assessment.blindSpots().stream(),
                requirements.stream().flatMap(line -> line.blindSpot().stream()))
            .toList());
  }
}
