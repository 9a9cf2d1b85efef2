package io.rackmedic.collector.run;

import io.rackmedic.collector.api.MetricsSettings;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.Site;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.collector.testing.TestRules;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Shares;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.ProfileFile;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Urls;
import io.rackmedic.runtime.settings.Value;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The collector's settings. docs/settings.md describes them. */
public final class CollectorSettings {
  private static final Setting<Path> DATA = new Setting<>("data", Value::path);
  private static final Setting<Address> LISTEN =
      new Setting<>("listen", value -> value.as(Address::parse));
  private static final Setting<Address> AGENT_LISTEN =
      new Setting<>("agentListen", value -> value.as(Address::parse));
  private static final Setting<Automation> AUTOMATION =
      new Setting<>("automation", value -> value.word(Automation.class));
  private static final Setting<List<Site.AutomationOverride>> OVERRIDES =
      new Setting<>(
          "overrides", value -> value.list().stream().map(CollectorSettings::override).toList());
  private static final Setting<List<Site.Labelling>> LABELS =
      new Setting<>(
          "labels", value -> value.list().stream().map(CollectorSettings::labelling).toList());

  private static final Setting<Duration> SILENCE =
      new Setting<>("silence", value -> value.durationOfAtLeast(Duration.ofSeconds(3)));
  private static final Setting<Boolean> PROTECT_METRICS =
      new Setting<>("protectMetrics", Value::flag);
  private static final Setting<Integer> MAX_FAILURES =
      new Setting<>("repairs.maxFailures", value -> value.number(1, 100));
  private static final Setting<Duration> BACKOFF =
      new Setting<>("repairs.backoff", value -> value.durationOfAtLeast(Duration.ofSeconds(1)));
  private static final Setting<Integer> PER_NODE_HOURLY =
      new Setting<>("repairs.perNodeHourly", value -> value.number(1, 1000));
  private static final Setting<Integer> FLEET_PER_MINUTE =
      new Setting<>("repairs.fleetPerMinute", value -> value.number(1, 100_000));

  private static final Setting<List<Site.Assignment>> PROFILES =
      new Setting<>(
          "profiles", value -> value.list().stream().map(CollectorSettings::assignment).toList());
  private static final Setting<Double> LEAST_SHARE =
      new Setting<>("tests.leastShare", value -> value.as(Shares::parse));
  private static final Setting<Integer> TEST_PORT =
      new Setting<>("tests.port", value -> value.number(1024, 65_535));

  private static final Setting<URI> GRAFANA =
      new Setting<>(
          "grafana", value -> value.as(text -> Urls.parse(text, "https://grafana.example.org")));

  private static final Setting<Postgres> DATABASE =
      new Setting<>("database", value -> value.as(Postgres::parse));
  private static final Setting<Path> PASSWORD_FILE =
      new Setting<>("databasePasswordFile", Value::neighbour);
  private static final Setting<Duration> KEEP =
      new Setting<>("keepHistory", value -> value.durationOfAtLeast(Duration.ofDays(1)));
  private static final Setting<Boolean> HEALTH_ONLY =
      new Setting<>("metrics.healthOnly", Value::flag);
  private static final Setting<Integer> SHARDS =
      new Setting<>("metrics.shards", value -> value.number(1, 256));

  public static final List<Setting<?>> ALL =
      Stream.of(
              HealingSettings.ALL,
              AlertSettings.ALL,
              AccessSettings.ALL,
              SchedulerSettings.ALL,
              List.<Setting<?>>of(
                  GRAFANA,
                  DATABASE,
                  PASSWORD_FILE,
                  KEEP,
                  HEALTH_ONLY,
                  SHARDS,
                  PROFILES,
                  LEAST_SHARE,
                  TEST_PORT,
                  DATA,
                  LISTEN,
                  AGENT_LISTEN,
                  AUTOMATION,
                  OVERRIDES,
                  LABELS,
                  SILENCE,
                  PROTECT_METRICS,
                  MAX_FAILURES,
                  BACKOFF,
                  PER_NODE_HOURLY,
                  FLEET_PER_MINUTE))
          .flatMap(List::stream)
          .toList();

  private CollectorSettings() {}

  public static CollectorConfig config(Settings settings, boolean resetAdminToken) {
    var site =
        new Site(
            settings.get(AUTOMATION, Site.DEFAULT.automation()),
            settings.get(OVERRIDES, List.of()),
            settings.get(LABELS, List.of()),
            settings.get(PROFILES, List.of()),
            HealingSettings.topology(settings));
    Stream.of(OVERRIDES, PROFILES)
        .forEach(rules ->
            settings.written(rules).ifPresent(written -> requireKnownLabels(written, site)));
    Limits usual = Limits.DEFAULT;
    var limits =
        new Limits(
            settings.get(MAX_FAILURES, usual.maxFailures()),
            settings.get(BACKOFF, usual.backoff()),
            settings.get(PER_NODE_HOURLY, usual.perNodeHourly()),
            settings.get(FLEET_PER_MINUTE, usual.fleetPerMinute()));
    return new CollectorConfig(
        store(settings),
        settings.get(KEEP, Duration.ofDays(400)),
        settings.get(LISTEN, CollectorConfig.USUAL_LISTEN),
        settings.get(AGENT_LISTEN, CollectorConfig.USUAL_AGENT_LISTEN),
        new FleetConfig(
            new Policy(site, limits, HealingSettings.practice(settings)),
            new TestRules(
                settings.get(LEAST_SHARE, TestRules.DEFAULT.leastShare()),
                settings.get(TEST_PORT, TestRules.DEFAULT.tcpPort())),
            HealingSettings.incidents(settings)),
        SchedulerSettings.choice(settings).orElse(null),
        settings.get(SILENCE, CollectorConfig.USUAL_SILENCE),
        AccessSettings.read(settings),
        new MetricsSettings(
            settings.get(PROTECT_METRICS, false),
            settings.get(HEALTH_ONLY, false),
            settings.get(SHARDS, MetricsSettings.USUAL_SHARDS)),
        AlertSettings.mapping(settings),
        settings.find(GRAFANA).map(URI::toString).orElse(null),
        resetAdminToken);
  }

  static StoreChoice store(Settings settings) {
    Optional<Postgres> postgres = settings.find(DATABASE);
    settings
        .written(PASSWORD_FILE)
        .filter(_ -> postgres.isEmpty())
        .ifPresent(stray -> {
          throw stray.mistake("it has no effect, because 'database' is not set.");
        });
    return new StoreChoice(
        settings.get(DATA, DataFolder.defaultFor("collector")),
        postgres
            .map(shared -> shared.withPasswordIn(settings.find(PASSWORD_FILE).orElse(null)))
            .orElse(null));
  }

  /** A misspelt label would match no node, and leave them all open to repairs. */
  private static void requireKnownLabels(Value overrides, Site site) {
    List<String> known =
        site.labellings().stream()
            .flatMap(labelling -> pairs(labelling.labels()))
            .distinct()
            .sorted()
            .toList();
    for (Value written : overrides.list()) {
      pairs(condition(written.mapping(), "labels", CollectorSettings::labels, Map.of()))
          .filter(label -> !known.contains(label))
          .findFirst()
          .ifPresent(label -> {
            throw written
                .required("labels")
                .mistake(
                    "no node has the label '"
                        + label
                        + "'. "
                        + (known.isEmpty()
                            ? "Set it under 'labels'."
                            : Spelling.hint(label, known)));
          });
    }
  }

  private static Stream<String> pairs(Map<String, String> labels) {
    return labels.entrySet().stream().map(label -> label.getKey() + ": " + label.getValue());
  }

  private static Site.AutomationOverride override(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("nodes", "labels", "actions", "automation"));
    return new Site.AutomationOverride(
        condition(keys, "nodes", Value::nodes, Set.of()),
        condition(keys, "labels", CollectorSettings::labels, Map.of()),
        condition(
            keys,
            "actions",
            value ->
                value.list().stream()
                    .map(action -> action.word(ActionType.class))
                    .collect(Collectors.toUnmodifiableSet()),
            Set.of()),
        rule.required("automation").word(Automation.class));
  }

  private static Site.Assignment assignment(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("file", "nodes", "labels"));
    return new Site.Assignment(
        condition(keys, "nodes", Value::nodes, Set.of()),
        condition(keys, "labels", CollectorSettings::labels, Map.of()),
        ProfileFile.read(rule.required("file").neighbour()));
  }

  /** One that is there and empty would match everything, which is seldom what was meant. */
  private static <T> T condition(
      Map<String, Value> keys, String key, Function<Value, T> parser, T none) {
    Value value = keys.get(key);
    T parsed = value == null ? none : parser.apply(value);
    if (value != null && parsed.equals(none)) {
      throw value.mistake("it is empty. Leave it out to match everything.");
    }
    return parsed;
  }

  private static Site.Labelling labelling(Value rule) {
    rule.mapping(List.of("nodes", "set"));
    return new Site.Labelling(rule.required("nodes").nodes(), labels(rule.required("set")));
  }

  private static Map<String, String> labels(Value value) {
    return value.mapping().entrySet().stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, label -> label.getValue().text()));
  }
}
