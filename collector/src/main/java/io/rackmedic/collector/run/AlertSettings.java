package io.rackmedic.collector.run;

import io.rackmedic.collector.alertmanager.AlertMapping;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The collector's settings for alerts from Alertmanager. docs/alerts.md describes them. */
final class AlertSettings {
  private static final Setting<List<String>> NODE_LABELS =
      new Setting<>("alertmanager.nodeLabels", AlertSettings::names);
  private static final Setting<List<AlertMapping.Rule>> FINDINGS =
      new Setting<>(
          "alertmanager.findings",
          value -> value.list().stream().map(AlertSettings::rule).toList());
  private static final Setting<Duration> FRESH =
      new Setting<>("alertmanager.fresh", value -> value.durationOfAtLeast(Duration.ofSeconds(1)));

  static final List<Setting<?>> ALL = List.of(NODE_LABELS, FINDINGS, FRESH);

  private AlertSettings() {}

  static AlertMapping mapping(Settings settings) {
    AlertMapping usual = AlertMapping.NONE;
    return new AlertMapping(
        settings.get(NODE_LABELS, usual.nodeLabels()),
        settings.get(FINDINGS, usual.rules()),
        settings.get(FRESH, usual.fresh()));
  }

  private static List<String> names(Value value) {
    if (value.list().isEmpty()) {
      throw value.mistake("name at least one label.");
    }
    return value.list().stream().map(AlertSettings::name).toList();
  }

  private static String name(Value label) {
    if (!label.text().matches("[A-Za-z_]\\w*")) {
      throw label.mistake(
          "'" + label.text() + "' is not the name of a label. Write several as in [device, port].");
    }
    return label.text();
  }

  private static AlertMapping.Rule rule(Value rule) {
    Map<String, Value> keys =
        rule.mapping(
            List.of(
                "alert",
                "labels",
                "kind",
                "severity",
                "needs",
                "deviceLabels",
                "codeLabel",
                "advice"));
    Function<String, Optional<Value>> key = name -> Optional.ofNullable(keys.get(name));
    var labels = new HashMap<String, String>();
    key.apply("labels")
        .ifPresent(
            given -> given.mapping().forEach((name, value) -> labels.put(name, value.text())));
    labels.put("alertname", rule.required("alert").text());
    var parsed =
        new AlertMapping.Rule(
            Map.copyOf(labels),
            key.apply("kind")
                .map(value -> value.word(FindingKind.class))
                .orElse(FindingKind.OUTSIDE_ALERT),
            key.apply("severity")
                .map(value -> value.word(Severity.class))
                .orElse(Severity.DEGRADED),
            key.apply("needs").map(value -> value.word(Cure.class)).orElse(null),
            key.apply("deviceLabels").map(AlertSettings::names).orElse(List.of()),
            key.apply("codeLabel").map(AlertSettings::name).orElse(null),
            key.apply("advice").map(Value::text).orElse(null));
    if (parsed.needs() != null && !parsed.severity().isFault()) {
      throw rule.mistake("an info finding starts no repair, so it cannot have 'needs'.");
    }
    return parsed;
  }
}
