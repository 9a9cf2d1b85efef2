package io.rackmedic.core.finding;

import io.rackmedic.core.text.Texts;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Something that a check should have been able to read and could not.
 *
 * @param device the one device concerned, or null if the check saw nothing at all
 */
public record BlindSpot(String check, @Nullable String device, String reason) {
  public BlindSpot {
    check = Texts.clip(check, 64);
    device = device == null ? null : Texts.clip(device, 128);
    reason = Texts.clip(reason, 400);
  }

  /** Whether the finding can be neither confirmed nor cleared because of these blind spots. */
  public static boolean hides(Collection<BlindSpot> spots, Finding finding) {
    return spots.stream()
        .anyMatch(spot ->
            spot.check.equals(finding.check())
                && (spot.device == null || spot.device.equals(finding.device())));
  }
}
