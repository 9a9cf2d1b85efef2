package io.rackmedic.agent.command;

import io.rackmedic.agent.probe.NcclSettings;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.profile.ProfileRules;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The agent's settings for the site's own code: probes, the survey and NCCL. */
final class ScriptSettings {
  private static final Setting<Path> FOLDER =
      new Setting<>("probes.folder", ScriptSettings::absolute);
  private static final Setting<String> USER =
      new Setting<>("probes.user", ScriptSettings::userName);
  private static final Setting<Path> SCRATCH =
      new Setting<>("probes.scratch", ScriptSettings::absolute);
  private static final Setting<String> SETUP =
      new Setting<>("probes.setup", value -> value.isNull() ? "" : value.text());
  private static final Setting<Duration> DEADLINE =
      new Setting<>(
          "probes.deadline",
          value -> value.durationBetween(Duration.ofSeconds(1), ProbeSettings.MAX_DEADLINE));
  private static final Setting<List<ProbeSettings.Scheduled>> SCHEDULE =
      new Setting<>(
          "probes.schedule",
          value -> value.list().stream().map(ScriptSettings::scheduled).toList());
  private static final Setting<List<String>> WITH_GPU_TEST =
      new Setting<>(
          "probes.withGpuTest",
          value -> value.list().stream().map(ScriptSettings::probeName).toList());
  private static final Setting<Set<String>> PROGRAMS =
      new Setting<>("survey.programs", ScriptSettings::names);
  private static final Setting<Set<String>> PACKAGES =
      new Setting<>("survey.python", ScriptSettings::names);

  private static final Setting<Path> NCCL_LIBRARY =
      new Setting<>("nccl.library", ScriptSettings::absolute);
  private static final Setting<Map<String, String>> NCCL_ENVIRONMENT =
      new Setting<>("nccl.environment", ScriptSettings::variables);

  static final List<Setting<?>> ALL =
      List.of(
          FOLDER,
          USER,
          SCRATCH,
          SETUP,
          DEADLINE,
          SCHEDULE,
          WITH_GPU_TEST,
          PROGRAMS,
          PACKAGES,
          NCCL_LIBRARY,
          NCCL_ENVIRONMENT);

  private ScriptSettings() {}

  static ProbeSettings read(Settings settings) {
    ProbeSettings defaults = ProbeSettings.DEFAULT;
    return new ProbeSettings(
        settings.find(FOLDER).map(Path::toString).orElse(defaults.folder()),
        settings.find(USER).orElse(defaults.user()),
        settings.find(SCRATCH).map(Path::toString).orElse(defaults.scratch()),
        settings.get(SETUP, defaults.setup()),
        settings.get(DEADLINE, defaults.deadline()),
        settings.get(SCHEDULE, List.of()),
        settings.get(WITH_GPU_TEST, List.of()),
        settings.get(PROGRAMS, defaults.programs()),
        settings.get(PACKAGES, defaults.packages()),
        new NcclSettings(
            settings.find(NCCL_LIBRARY).map(Path::toString).orElse(defaults.nccl().library()),
            settings.get(NCCL_ENVIRONMENT, Map.of())));
  }

  private static Map<String, String> variables(Value value) {
    var variables = new HashMap<String, String>();
    value
        .mapping()
        .forEach((name, setting) -> {
          if (!name.matches("[A-Z_][A-Z0-9_]*") || name.equals("NCCL_COMM_ID")) {
            throw setting.mistake(
                "give a variable's name in capitals, and leave NCCL_COMM_ID to the test.");
          }
          variables.put(name, matching(setting, "[ -~]*", "plain text"));
        });
    return Map.copyOf(variables);
  }

  /**
   * Root gets what the agent would, once the site has said what that is. Anyone else gets their own
   * environment.
   */
  static ProbeSettings forCommand(Settings settings) {
    boolean configured = settings.find(USER).isPresent() || settings.find(SETUP).isPresent();
    return configured && DataFolder.runsAsRoot() ? read(settings) : read(settings).asCaller();
  }

  private static Path absolute(Value value) {
    if (!value.path().isAbsolute()) {
      throw value.mistake("it must begin with '/'.");
    }
    return value.path();
  }

  private static ProbeSettings.Scheduled scheduled(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("name", "every", "besideJobs", "user"));
    return new ProbeSettings.Scheduled(
        probeName(rule.required("name")),
        rule.required("every").durationOfAtLeast(Duration.ofSeconds(5)),
        keys.containsKey("besideJobs") && rule.required("besideJobs").flag(),
        keys.containsKey("user") ? userName(rule.required("user")) : null);
  }

  private static String userName(Value value) {
    return matching(value, "\\w[\\w.@-]{0,63}", "a user's name");
  }

  private static String probeName(Value value) {
    return value.as(Action.RunProbe::new).probe();
  }

  private static Set<String> names(Value value) {
    return value.given().list().stream()
        .map(item -> matching(item, ProfileRules.NAME.pattern(), "a plain name"))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static String matching(Value value, String form, String expected) {
    if (!value.text().matches(form)) {
      throw value.mistake("'" + value.text() + "' is not " + expected + ".");
    }
    return value.text();
  }
}
