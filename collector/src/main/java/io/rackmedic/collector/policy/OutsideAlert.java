package io.rackmedic.collector.policy;

import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The latest that Alertmanager has said of one alert.
 *
 * @param id the same for the same labels
 * @param startsAt on the sender's clock, like {@code resolvedAt}
 * @param resolvedAt absent while it fires
 * @param heardAt on the collector's clock, like {@code freshUntil}
 */
public record OutsideAlert(
    String id,
    Finding finding,
    Instant startsAt,
    @Nullable Instant resolvedAt,
    Instant heardAt,
    Instant freshUntil) {
  /** The name of the check that its finding comes from. */
  public static final String CHECK = "alertmanager";

  boolean fires() {
    return resolvedAt == null;
  }

  OutsideAlert about(String device) {
    return new OutsideAlert(
        id,
        new Finding(
            finding.kind(),
            finding.severity(),
            device,
            finding.code(),
            finding.evidence(),
            finding.advice(),
            CHECK,
            finding.needs()),
        startsAt,
        resolvedAt,
        heardAt,
        freshUntil);
  }
}
