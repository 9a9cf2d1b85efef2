package io.rackmedic.collector.policy;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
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

  private static final Pattern NAMED = Pattern.compile("the alert (.+?) fires");

  /** How the evidence of its finding begins. */
  public static String evidence(String name) {
    return "the alert " + name + " fires";
  }

  static boolean isFrom(Finding finding) {
    return finding.check().equals(CHECK);
  }

  /** The name of the alert behind a finding, if one is. */
  static Optional<String> behind(Finding finding) {
    return Optional.of(NAMED.matcher(finding.evidence()))
        .filter(named -> isFrom(finding) && named.lookingAt())
        .map(named -> Texts.clip(named.group(1), 80));
  }

  /** A wrong label or a wrong node must not lead to the widest repair. */
  OutsideAlert aboutNothingHere() {
    return new OutsideAlert(
        id,
        new Finding(
            FindingKind.OUTSIDE_ALERT.word(),
            Collections.min(List.of(finding.shownSeverity(), Severity.DEGRADED)),
            finding.device(),
            finding.code(),
            finding.evidence() + " (the node has no such device, so nothing is repaired)",
            "Hold the alert's labels against 'deviceLabels' in the collector's settings.",
            CHECK),
        startsAt,
        resolvedAt,
        heardAt,
        freshUntil);
  }

  boolean fires() {
    return resolvedAt == null;
  }

  OutsideAlert about(String device) {
    return new OutsideAlert(
        id,
        new Finding(
            finding.kind(),
            finding.shownSeverity(),
            device,
            finding.code(),
            finding.evidence(),
            finding.advice(),
            CHECK,
            finding.needs(),
            finding.status()),
        startsAt,
        resolvedAt,
        heardAt,
        freshUntil);
  }
}
