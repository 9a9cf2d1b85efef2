package io.rackmedic.agent.command;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.CollectorTrustManager;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.XidClass;
import io.rackmedic.agent.probe.TestNetworks;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.SiteAuthorities;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** The settings of the agent and the commands on a node. docs/settings.md describes them. */
public final class AgentSettings {
  static final Setting<List<Address>> COLLECTOR =
      new Setting<>("collector", value -> value.oneOrMore(Address::parse));
  static final Setting<Path> TOKEN_FILE = new Setting<>("tokenFile", Value::path);
  static final Setting<String> NODE =
      new Setting<>("node", value -> value.as(Hostlist::requireName));
  private static final Setting<Path> ROOT = new Setting<>("root", Value::path);
  private static final Setting<Path> DATA = new Setting<>("data", Value::path);
  private static final Setting<Automation> AUTOMATION =
      new Setting<>("automation", value -> value.word(Automation.class));
  private static final Setting<Set<ActionType>> ALLOW =
      new Setting<>(
          "allow",
          value ->
              value.given().list().stream()
                  .map(item -> item.word(ActionType.class))
                  .collect(Collectors.toUnmodifiableSet()));
  private static final Setting<List<DiagnosisRules.Ignore>> IGNORE =
      new Setting<>("ignore", value -> value.list().stream().map(AgentSettings::ignore).toList());
  private static final Setting<Duration> TELEMETRY_INTERVAL =
      new Setting<>("telemetryInterval", value -> value.durationOfAtLeast(Poller.TICK));
  private static final Setting<Duration> DEADLINE =
      new Setting<>("deadline", value -> value.durationOfAtLeast(Duration.ofSeconds(2)));
  private static final Setting<Duration> GRACE = new Setting<>("grace", Value::duration);
  private static final Setting<Duration> DEBOUNCE = new Setting<>("debounce", Value::duration);
  private static final Setting<Duration> HANDS_OFF = new Setting<>("handsOff", Value::duration);

  private static final Setting<Set<FindingKind>> REJECT_JOBS =
      new Setting<>("rejectJobs", AgentSettings::rejectedKinds);

  /** Each is one node's own, and no harmless repair mends it. A port may be down on all at once. */
  private static final Set<FindingKind> BROKEN_GPU =
      Set.of(
          FindingKind.GPU_LOST,
          FindingKind.GPU_XID,
          FindingKind.GPU_RECOVERY_NEEDED,
          FindingKind.GPU_MEMORY_FAILED,
          FindingKind.GPU_INIT_FAILED,
          FindingKind.GPU_UNCLAIMED);

  private static final Setting<Map<Threshold, Integer>> THRESHOLDS =
      new Setting<>("thresholds", AgentSettings::thresholds);
  private static final Setting<List<LogSettings.CodeOverride>> XIDS =
      new Setting<>("xids", AgentSettings::codeOverrides);
  private static final Setting<List<LogSettings.CodeOverride>> SXIDS =
      new Setting<>("sxids", AgentSettings::codeOverrides);
  private static final Setting<List<String>> REQUIRED_MOUNTS =
      new Setting<>("mounts.required", AgentSettings::mountPoints);
  private static final Setting<List<String>> IGNORED_MOUNTS =
      new Setting<>("mounts.ignore", AgentSettings::mountPoints);
  private static final Setting<Boolean> DRILLS = new Setting<>("drills", Value::flag);

  private static final Setting<TestNetworks> TEST_NETWORKS =
      new Setting<>(
          "testNetworks", value -> new TestNetworks(value.oneOrMore(TestNetworks.Network::parse)));
  private static final Setting<Path> CA_FILE = new Setting<>("caFile", Value::neighbour);
  private static final Setting<Boolean> TRUST_PIN = new Setting<>("trustPin", Value::flag);

  public static final List<Setting<?>> ALL =
      Stream.concat(
              Stream.<Setting<?>>of(
                  THRESHOLDS,
                  XIDS,
                  SXIDS,
                  DRILLS,
                  REQUIRED_MOUNTS,
                  IGNORED_MOUNTS,
                  TEST_NETWORKS,
                  CA_FILE,
                  TRUST_PIN,
                  COLLECTOR,
                  TOKEN_FILE,
                  NODE,
                  ROOT,
                  DATA,
                  AUTOMATION,
                  ALLOW,
                  IGNORE,
                  TELEMETRY_INTERVAL,
                  DEADLINE,
                  GRACE,
                  DEBOUNCE,
                  HANDS_OFF,
                  REJECT_JOBS),
              Stream.concat(ScriptSettings.ALL.stream(), ToolOptions.ALL.stream()))
          .toList();

  private static final Path MACHINE = Path.of("/");

  private AgentSettings() {}

  /** With {@code --root}, the usual settings file is the tree's and not the machine's. */
  static Settings of(CommandSpec command) {
    Path root = Settings.withoutFile(command, List.of(ROOT)).get(ROOT, MACHINE);
    return Settings.of(command, ALL, Host.locate(root, "/etc/rackmedic/agent.yaml"));
  }

  /** Without a restart. The others are the agent's identity, folders, collectors and trust. */
  static boolean canChange(String key) {
    return Stream.<Setting<?>>of(COLLECTOR, TOKEN_FILE, NODE, ROOT, DATA, CA_FILE, TRUST_PIN)
        .noneMatch(setting -> setting.key().equals(key));
  }

  static Path root(Settings settings) {
    return settings.get(ROOT, MACHINE);
  }

  static Path data(Settings settings) {
    Path root = root(settings);
    return settings.get(
        DATA,
        root.equals(MACHINE)
            ? DataFolder.defaultFor("agent")
            : Host.locate(root, DataFolder.systemWide("agent").toString()));
  }

  public static AgentConfig config(Settings settings) {
    AgentConfig defaults = AgentConfig.DEFAULT;
    var rules =
        new DiagnosisRules(
            settings.get(GRACE, defaults.rules().grace()),
            settings.get(DEBOUNCE, defaults.rules().debounce()),
            settings.get(IGNORE, List.of()),
            settings.get(THRESHOLDS, Map.of()),
            new LogSettings(
                settings.get(XIDS, List.of()),
                settings.get(SXIDS, List.of()),
                settings.get(DRILLS, false)),
            new MountSettings(
                settings.get(REQUIRED_MOUNTS, List.of()), settings.get(IGNORED_MOUNTS, List.of())));
    var config =
        new AgentConfig(
            settings.get(ALLOW, defaults.allowed()),
            rules,
            settings.get(TELEMETRY_INTERVAL, defaults.telemetryInterval()),
            settings.get(DEADLINE, defaults.deadline()),
            settings.get(HANDS_OFF, defaults.handsOff()),
            ScriptSettings.read(settings),
            settings.get(TEST_NETWORKS, TestNetworks.ANY),
            false,
            settings.get(REJECT_JOBS, defaults.rejectJobs()),
            ToolOptions.read(settings));
    return settings.get(AUTOMATION, Automation.ASSIST) == Automation.OBSERVE
        ? config.observing()
        : config;
  }

  private static Set<FindingKind> rejectedKinds(Value value) {
    // Every kind has a hyphen, and no word for true or false has.
    if (value.isScalar() && !value.text().contains("-")) {
      return value.flag() ? BROKEN_GPU : Set.of();
    }
    return value.list().stream()
        .map(item -> item.word(FindingKind.class))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static List<String> mountPoints(Value value) {
    return value.list().stream()
        .map(item -> item.as(MountSettings::parsePoint))
        .distinct()
        .toList();
  }

  private static Map<Threshold, Integer> thresholds(Value value) {
    return value
        .mapping(Stream.of(Threshold.values()).map(Threshold::word).toList())
        .entrySet()
        .stream()
        .collect(
            Collectors.toUnmodifiableMap(
                entry -> Word.parse(Threshold.class, entry.getKey()),
                entry -> entry.getValue().number(1, 999_999_999)));
  }

  private static List<LogSettings.CodeOverride> codeOverrides(Value value) {
    return value.list().stream()
        .map(rule -> {
          Map<String, Value> keys = rule.mapping(List.of("code", "class", "count", "window"));
          int count =
              keys.containsKey("count")
                  ? rule.required("count").number(1, LogSettings.MAX_COUNT)
                  : 1;
          if (keys.containsKey("window") != count > 1) {
            throw rule.mistake("give both a window and a count above 1, or neither.");
          }
          return new LogSettings.CodeOverride(
              rule.required("code").number(0, 999_999),
              keys.containsKey("class") ? rule.required("class").word(XidClass.class) : null,
              count,
              count > 1 ? rule.required("window").durationOfAtLeast(Poller.TICK) : Duration.ZERO);
        })
        .toList();
  }

  private static DiagnosisRules.Ignore ignore(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("kind", "device"));
    if (keys.isEmpty()) {
      throw rule.mistake("give a kind, a device or both.");
    }
    return new DiagnosisRules.Ignore(
        Optional.ofNullable(keys.get("kind"))
            .map(kind -> kind.word(FindingKind.class))
            .orElse(null),
        Optional.ofNullable(keys.get("device")).map(Value::text).orElse(null));
  }

  static CollectorTrustManager trust(Settings settings, JoinToken token) {
    boolean pinned = settings.get(TRUST_PIN, true);
    if (!pinned && settings.find(CA_FILE).isEmpty()) {
      throw settings
          .written(TRUST_PIN)
          .orElseThrow()
          .mistake("this needs 'caFile'. Without either, the agent could trust no collector.");
    }
    return new CollectorTrustManager(
        pinned ? token.authorityPin() : null,
        settings.find(CA_FILE).map(SiteAuthorities::new).orElse(null));
  }

  public static JoinToken readJoinToken(Path file) {
    String text = TextFiles.read(file, "the join token").strip();
    return JoinToken.parse(text)
        .orElseThrow(() ->
            new BadInputException(
                file
                    + (Secrets.isWellFormed(text)
                        ? " holds a token for the API."
                        : " does not hold a join token.")
                    + " Use a copy of join.token from the collector's data folder."));
  }
}
