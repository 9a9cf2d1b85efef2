package io.rackmedic.collector.run;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.testing.TestRules;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Shares;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The collector's settings on which decisions depend. They are recorded, and a replay can change
 * them.
 */
public final class FleetSettings {
  private static final Setting<Automation> AUTOMATION =
      new Setting<>("automation", value -> value.word(Automation.class));
  private static final Setting<List<Site.AutomationOverride>> OVERRIDES =
      new Setting<>(
          "overrides", value -> value.list().stream().map(FleetSettings::override).toList());
  private static final Setting<List<Site.Labelling>> LABELS =
      new Setting<>(
          "labels", value -> value.list().stream().map(FleetSettings::labelling).toList());
  private static final Setting<Integer> MAX_FAILURES =
      new Setting<>("repairs.maxFailures", value -> value.number(1, 100));
  private static final Setting<Duration> BACKOFF =
      new Setting<>("repairs.backoff", value -> value.durationOfAtLeast(Duration.ofSeconds(1)));
  private static final Setting<Integer> PER_NODE_HOURLY =
      new Setting<>("repairs.perNodeHourly", value -> value.number(1, 1000));
  private static final Setting<Integer> FLEET_PER_MINUTE =
      new Setting<>("repairs.fleetPerMinute", value -> value.number(1, 100_000));
  private static final Setting<Double> LEAST_SHARE =
      new Setting<>("tests.leastShare", value -> value.as(Shares::parse));
  private static final Setting<Integer> TEST_PORT =
      new Setting<>("tests.port", value -> value.number(1024, 65_535));

  private static final Setting<Duration> IDLE_EVERY =
      new Setting<>("tests.idle.every", value -> value.durationOfAtLeast(Duration.ofMinutes(1)));
  private static final Setting<Integer> IDLE_AT_ONCE =
      new Setting<>("tests.idle.atOnce", value -> value.number(1, 100));
  private static final Setting<List<TestKind>> IDLE_RUN =
      new Setting<>(
          "tests.idle.run",
          value -> value.given().list().stream().map(FleetSettings::idleTest).toList());
  private static final Setting<Duration> IDLE_BURN =
      new Setting<>(
          "tests.idle.burnFor",
          value -> value.durationBetween(Action.TestBurn.SHORTEST, Duration.ofHours(1)));

  static final List<Setting<?>> ALL = all(FileSettings.ON_DISK);

  private FleetSettings() {}

  private static List<Setting<?>> all(FileSettings files) {
    return Stream.of(
            HealingSettings.ALL,
            files.all(),
            List.<Setting<?>>of(
                AUTOMATION,
                BmcSettings.BMCS,
                OVERRIDES,
                LABELS,
                MAX_FAILURES,
                BACKOFF,
                PER_NODE_HOURLY,
                FLEET_PER_MINUTE,
                LEAST_SHARE,
                TEST_PORT,
                IDLE_EVERY,
                IDLE_AT_ONCE,
                IDLE_RUN,
                IDLE_BURN))
        .flatMap(List::stream)
        .toList();
  }

  static FleetConfig rules(Settings settings) {
    return rules(settings, FileSettings.ON_DISK);
  }

  /** From a recording or a request. It opens no file. */
  public static FleetConfig rules(PolicySettings written) {
    FileSettings files = FileSettings.among(written.files());
    return rules(Settings.ofTexts(all(files), written.values()), files);
  }

  private static FleetConfig rules(Settings settings, FileSettings source) {
    var texts = new HashMap<String, String>();
    FileSettings files = source.keepingIn(texts);
    var site =
        new Site(
            settings.get(AUTOMATION, Site.DEFAULT.automation()),
            settings.get(OVERRIDES, List.of()),
            settings.get(LABELS, List.of()),
            settings.get(files.profiles(), List.of()),
            files.topology(settings),
            Set.copyOf(settings.get(BmcSettings.BMCS, Map.of()).keySet()));
    Stream.of(OVERRIDES, files.profiles())
        .forEach(rules ->
            settings
                .written(rules)
                .ifPresent(written -> NodeSelectors.requireKnownLabels(written, site)));
    Limits usual = Limits.DEFAULT;
    var limits =
        new Limits(
            settings.get(MAX_FAILURES, usual.maxFailures()),
            settings.get(BACKOFF, usual.backoff()),
            settings.get(PER_NODE_HOURLY, usual.perNodeHourly()),
            settings.get(FLEET_PER_MINUTE, usual.fleetPerMinute()));
    var values = new HashMap<String, String>();
    ALL.forEach(setting ->
        settings
            .written(setting)
            .filter(value -> !value.isNull())
            .ifPresent(value -> values.put(setting.key(), value.onOneLine())));
    return new FleetConfig(
        new Policy(site, limits, HealingSettings.healing(settings)),
        new TestRules(
            settings.get(LEAST_SHARE, TestRules.DEFAULT.leastShare()),
            settings.get(TEST_PORT, TestRules.DEFAULT.tcpPort()),
            idleTests(settings)),
        HealingSettings.incidents(settings),
        new PolicySettings(Map.copyOf(values), Map.copyOf(texts)));
  }

  private static TestRules.Idle idleTests(Settings settings) {
    TestRules.Idle usual = TestRules.Idle.DEFAULT;
    return new TestRules.Idle(
        settings.find(IDLE_EVERY).orElse(null),
        settings.get(IDLE_AT_ONCE, usual.atOnce()),
        settings.get(IDLE_RUN, usual.kinds()),
        settings.get(IDLE_BURN, usual.burn()));
  }

  private static TestKind idleTest(Value item) {
    return Word.find(TestKind.class, item.text())
        .filter(TestRules.Idle.DEFAULT.kinds()::contains)
        .orElseThrow(() -> item.mistake("an idle test is gpu, copies, burn or link."));
  }

  private static Site.AutomationOverride override(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("nodes", "labels", "actions", "automation"));
    return new Site.AutomationOverride(
        NodeSelectors.nodes(keys),
        NodeSelectors.labels(keys),
        NodeSelectors.condition(
            keys,
            "actions",
            value ->
                value.list().stream()
                    .map(action -> action.word(ActionType.class))
                    .collect(Collectors.toUnmodifiableSet()),
            Set.of()),
        rule.required("automation").word(Automation.class));
  }

  private static Site.Labelling labelling(Value rule) {
    rule.mapping(List.of("nodes", "set"));
    return new Site.Labelling(
        rule.required("nodes").nodes(), NodeSelectors.labelsIn(rule.required("set")));
  }
}
