package io.rackmedic.collector.alertmanager;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the site turns other people's alerts into findings.
 *
 * @param nodeLabels the first of these that an alert has names its node
 * @param rules the first that matches is taken
 * @param fresh for how long a notification shows that its alert still fires
 */
public record AlertMapping(List<String> nodeLabels, List<Rule> rules, Duration fresh) {
  public static final AlertMapping NONE =
      new AlertMapping(
          List.of("node", "Hostname", "hostname", "instance"), List.of(), Duration.ofMinutes(15));

  /**
   * One kind of alert, and its finding.
   *
   * @param labels all must be equal, {@code alertname} among them
   * @param deviceLabels their values name the device, joined by a slash
   * @param codeLabel its value is the Xid
   */
  public record Rule(
      Map<String, String> labels,
      FindingKind kind,
      Severity severity,
      @Nullable Cure needs,
      List<String> deviceLabels,
      @Nullable String codeLabel,
      @Nullable String advice) {}

  /** Empty if no rule is for it. */
  public Optional<OutsideAlert> translate(Notification.Alert alert, Instant now) {
    return rules.stream()
        .filter(rule -> alert.labels().entrySet().containsAll(rule.labels().entrySet()))
        .findFirst()
        .map(rule ->
            new OutsideAlert(
                Secrets.hash(Json.write(alert.labels())).substring(0, 16),
                finding(rule, alert),
                alert.startsAt(),
                alert.status() == Notification.Status.FIRING
                    ? null
                    : Optional.ofNullable(alert.endsAt())
                        .filter(end -> !end.isBefore(alert.startsAt()))
                        .orElse(alert.startsAt()),
                now,
                now.plus(fresh)));
  }

  /**
   * A label may add a port or a domain to the node's name. It never falls back on a later label,
   * since {@code instance} is often a gateway or an exporter on another machine.
   */
  public Optional<String> nodeOf(Notification.Alert alert, Predicate<String> isNode) {
    return nodeLabels.stream()
        .map(label -> alert.labels().getOrDefault(label, ""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .map(value -> value.replaceFirst(":\\d+$", ""))
        .flatMap(host ->
            Stream.of(host, host.matches("[\\d.]+") ? host : host.replaceFirst("\\..*", ""))
                .filter(isNode)
                .findFirst());
  }

  private static Finding finding(Rule rule, Notification.Alert alert) {
    Map<String, String> labels = alert.labels();
    String name = labels.getOrDefault("alertname", "");
    String device =
        rule.deviceLabels().stream()
            .map(label -> labels.getOrDefault(label, ""))
            .filter(value -> !value.isEmpty())
            .collect(joining("/"));
    String code = rule.codeLabel() == null ? "" : labels.getOrDefault(rule.codeLabel(), "");
    String said =
        Stream.of("description", "summary", "message")
            .map(key -> alert.annotations().getOrDefault(key, ""))
            .filter(text -> !text.isBlank())
            .findFirst()
            .map(": "::concat)
            .orElse("");
    return new Finding(
            rule.kind().word(),
            rule.severity(),
            rule.deviceLabels().isEmpty() ? name : device.isEmpty() ? "no label" : device,
            code.matches("\\d{1,6}") ? Integer.valueOf(code) : null,
            "the alert " + name + " fires" + said.stripTrailing(),
            requireNonNullElse(
                rule.advice(),
                "See "
                    + alert
                        .annotations()
                        .getOrDefault("runbook_url", "the alert " + name + " in Alertmanager")
                    + "."),
            OutsideAlert.CHECK)
        .needing(rule.needs())
        .fromAlert(name);
  }
}
