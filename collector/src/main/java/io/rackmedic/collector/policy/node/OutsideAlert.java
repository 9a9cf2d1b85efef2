package io.rackmedic.collector.policy.node;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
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

  public static boolean isFrom(Finding finding) {
    return finding.check().equals(CHECK);
  }

  /** A wrong label or a wrong node must not lead to the widest repair. */
  public OutsideAlert aboutNothingHere() {
    String kind = FindingKind.OUTSIDE_ALERT.word();
    Severity severity = finding.isFailure() ? Severity.DEGRADED : finding.shownSeverity();
    String evidence = finding.evidence() + " (the node has no such device, so nothing is repaired)";
    String advice = "Compare the alert's labels with 'deviceLabels' in the collector's settings.";
    var other =
        new Finding(kind, severity, finding.device(), finding.code(), evidence, advice, CHECK);
    return with(other.fromAlert(finding.alert()));
  }

  public boolean fires() {
    return resolvedAt == null;
  }

  public OutsideAlert about(String device) {
    return with(finding.withDevice(device));
  }

  private OutsideAlert with(Finding other) {
    return new OutsideAlert(id, other, startsAt, resolvedAt, heardAt, freshUntil);
  }
}
