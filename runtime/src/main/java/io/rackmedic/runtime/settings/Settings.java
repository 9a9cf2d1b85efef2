package io.rackmedic.runtime.settings;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The values given for a command's settings: a file, then variables, then flags, the later winning.
 */
public final class Settings {
  public static final Setting<Path> CONFIG = new Setting<>("config", Value::path);

  private final Map<String, Value> given;

  /** A file with nothing in it counts as none. */
  private final boolean hasFile;

  private Settings(Map<String, Value> given, boolean hasFile) {
    this.given = given;
    this.hasFile = hasFile;
  }

  /**
   * Gathers the settings of a running command, which must have a {@code --config} option.
   *
   * @param usualFile read if it exists and no other file is named
   */
  public static Settings of(CommandSpec command, List<Setting<?>> known, Path usualFile) {
    Path named = withoutFile(command, List.of(CONFIG)).find(CONFIG).orElse(null);
    return gather(
        known,
        named == null && Files.exists(usualFile) ? usualFile : named,
        System.getenv(),
        flags(command));
  }

  /** Only what variables and flags say, for the settings that decide which file is read. */
  public static Settings withoutFile(CommandSpec command, List<Setting<?>> known) {
    return gather(known, null, System.getenv(), flags(command));
  }

  private static Map<String, String> flags(CommandSpec command) {
    return command.options().stream()
        .filter(option -> !option.originalStringValues().isEmpty())
        .collect(
            Collectors.toMap(
                option -> option.longestName(), option -> option.originalStringValues().getLast()));
  }

  /** Every value is parsed here, so a mistake shows at the start even if a flag overrides it. */
  public static Settings gather(
      List<Setting<?>> known,
      @Nullable Path file,
      Map<String, String> environment,
      Map<String, String> flags) {
    rejectMisspelt(environment.keySet(), known);
    Settings inFile =
        file == null ? new Settings(Map.of(), false) : ofDocument(document(file), known);
    var given = new HashMap<>(inFile.given);
    for (Setting<?> setting : known) {
      String variable = environment.get(setting.variable());
      if (variable != null && !variable.isEmpty()) {
        put(given, setting, Value.ofText(setting.variable(), variable));
      }
      String flag = flags.get(setting.flag());
      if (flag != null) {
        put(given, setting, Value.ofText(setting.flag(), flag));
      }
    }
    return new Settings(given, inFile.hasFile);
  }

  static Value document(Path file) {
    return Value.ofDocument(file.toString(), TextFiles.read(file, "the settings file"));
  }

  static Settings ofDocument(Value document, List<Setting<?>> known) {
    var given = new HashMap<String, Value>();
    collect(document, "", known, given);
    return new Settings(given, !document.isNull());
  }

  /**
   * The settings after a reload.
   *
   * @param changed the keys that have a new value in force
   * @param needRestart those that have a new value, and keep the old
   */
  public record Reloaded(Settings inForce, List<String> changed, List<String> needRestart) {}

  /** Takes over the latest values of the keys that can change while the program runs. */
  public Reloaded reloading(Settings latest, Predicate<String> canChange) {
    // As a full disk or a failed template leaves it. The defaults may allow more than it did.
    if (hasFile && !latest.hasFile) {
      throw new BadInputException(
          "The settings file is empty or gone. To go back to the defaults, write {} in it.");
    }
    Map<Boolean, List<String>> differing =
        Stream.concat(given.keySet().stream(), latest.given.keySet().stream())
            .distinct()
            .filter(key -> !text(key).equals(latest.text(key)))
            .sorted()
            .collect(Collectors.partitioningBy(canChange));
    var inForce = new HashMap<>(given);
    inForce.keySet().removeIf(canChange);
    latest.given.forEach((key, value) -> {
      if (canChange.test(key)) {
        inForce.put(key, value);
      }
    });
    return new Reloaded(
        new Settings(inForce, latest.hasFile),
        differing.getOrDefault(true, List.of()),
        differing.getOrDefault(false, List.of()));
  }

  private Optional<String> text(String key) {
    return Optional.ofNullable(given.get(key)).map(Value::onOneLine);
  }

  /** From values by their keys, each as {@link Value#onOneLine} gives it. */
  public static Settings ofTexts(List<Setting<?>> known, Map<String, String> texts) {
    Map<String, Setting<?>> byKey =
        known.stream().collect(Collectors.toMap(Setting::key, setting -> setting));
    var given = new HashMap<String, Value>();
    texts.forEach((key, text) -> {
      Setting<?> setting = byKey.get(key);
      if (setting == null) {
        throw new BadInputException(
            "'"
                + Texts.clip(key, 100)
                + "' is not a setting that can be given here. "
                + Spelling.hint(key, byKey.keySet()));
      }
      put(given, setting, Value.ofText(key, text));
    });
    return new Settings(given, false);
  }

  /** Other variables with our prefix may be another command's, or Kubernetes's own. */
  private static void rejectMisspelt(Set<String> variables, List<Setting<?>> known) {
    List<String> names = known.stream().map(Setting::variable).toList();
    for (String variable : variables) {
      if (variable.matches("RACKMEDIC_\\w{7,}") && !names.contains(variable)) {
        names.stream()
            .filter(name -> Spelling.isSlipFor(variable, name))
            .findFirst()
            .ifPresent(name -> {
              throw new BadInputException(
                  variable + " is not a setting. Did you mean " + name + "?");
            });
      }
    }
  }

  private static void collect(
      Value section, String prefix, List<Setting<?>> known, Map<String, Value> given) {
    List<String> names =
        known.stream()
            .map(Setting::key)
            .filter(key -> key.startsWith(prefix))
            .map(key -> key.substring(prefix.length()).replaceFirst("\\..*", ""))
            .distinct()
            .toList();
    section
        .mapping(names)
        .forEach((name, value) ->
            known.stream()
                .filter(setting -> setting.key().equals(prefix + name))
                .findFirst()
                .ifPresentOrElse(
                    setting -> {
                      put(given, setting, value);
                      value.requireValuesInside();
                    },
                    () -> collect(value, prefix + name + ".", known, given)));
  }

  private static void put(Map<String, Value> given, Setting<?> setting, Value value) {
    var _ = value.parsedBy(setting.parser());
    given.put(setting.key(), value);
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable(given.get(setting.key())).map(setting.parser());
  }

  public <T> T get(Setting<T> setting, T otherwise) {
    return find(setting).orElse(otherwise);
  }

  /** A value as it was written, for a complaint that only other settings can reveal. */
  public Optional<Value> written(Setting<?> setting) {
    return Optional.ofNullable(given.get(setting.key()));
  }

  public <T> T require(Setting<T> setting) {
    return find(setting)
        .orElseThrow(() ->
            new BadInputException(
                "Give "
                    + setting.flag()
                    + ", or set "
                    + setting.variable()
                    + ", or '"
                    + setting.key()
                    + "' in the settings file."));
  }
}
