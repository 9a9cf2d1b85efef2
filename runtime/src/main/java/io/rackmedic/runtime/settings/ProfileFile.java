package io.rackmedic.runtime.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.profile.Constraint;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.ProfileKey;
import io.rackmedic.core.profile.ProfileRule;
import io.rackmedic.core.profile.ProfileRules;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.text.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a profile. docs/profiles.md describes the format. */
public final class ProfileFile {
  // To YAML, "driver: >= 535" begins a folded block. To a person it is what it says.
  private static final Pattern UNQUOTED_SIGN =
      Pattern.compile(
          "(?m)(\\w: +)(>=? *\\w[\\w./ ]{0,40}?(?:, *[<>=]{1,2} *\\w[\\w./ ]{0,40}?){0,3})(?="
              + " *(?:$|[,}#]))");

  /** The heading of the profiles that {@code profile learn} has written with empty keys. */
  private static final Pattern EARLIER_LEARNED =
      Pattern.compile("(?m)^# Learned from .*\\. A key with no value is not checked\\.");

  private ProfileFile() {}

  public static Profile read(Path file) {
    return parse(file.toString(), TextFiles.read(file, "the profile"));
  }

  /** For the collector to read. A mistake is told here, with the file's name. */
  public static String checkedText(Path file) {
    String text = TextFiles.read(file, "the profile");
    var _ = parse(file.toString(), text);
    return text;
  }

  public static Profile parse(String name, String yaml) {
    Value document = document(name, yaml);
    Profile profile = profileOf(document);
    if (!EARLIER_LEARNED.matcher(yaml).find()) {
      document.requireValuesInside();
    }
    return profile;
  }

  /** As it was once accepted: earlier releases passed over a key with no value. */
  public static Profile parseRecorded(String name, String yaml) {
    return profileOf(document(name, yaml));
  }

  private static Value document(String name, String yaml) {
    return Value.ofDocument(
        name,
        UNQUOTED_SIGN
            .matcher(yaml.replaceAll("[\u2018\u2019]", "'").replaceAll("[\u201c\u201d]", "\""))
            .replaceAll("$1\"$2\""));
  }

  private static Profile profileOf(Value document) {
    Map<String, Value> sections =
        document.mapping(
            List.of(
                "gpu",
                "rdma",
                "node",
                "scheduler",
                "modules",
                "programs",
                "python",
                "probes",
                "nccl"));
    var rules = new ArrayList<ProfileRule>();
    sections.forEach((section, value) -> {
      if (section.equals("python") && !value.isNull() && value.isScalar()) {
        throw value.mistake(
            "this lists packages, as in 'python: {torch: 2.4}'. Python's own version is 'programs:"
                + " {python3: "
                + value.text()
                + "}'.");
      }
      switch (section) {
        case "modules" ->
            value.list().forEach(module -> rules.add(module.as(ProfileRules::module)));
        case "programs", "python", "probes" ->
            given(value.mapping())
                .forEach((key, line) ->
                    rules.add(line.as(text -> ProfileRules.named(section + ".", key, text))));
        case "nccl" -> {}
        default -> rules.addAll(fixedKeys(section, value));
      }
    });
    Function<String, Set<String>> names =
        section ->
            sections.containsKey(section)
                ? given(sections.get(section).mapping()).keySet()
                : Set.of();
    return new Profile(
        List.copyOf(rules),
        names.apply("programs"),
        names.apply("python"),
        Stream.of("programs", "python", "scheduler").anyMatch(sections::containsKey),
        sections.containsKey("nccl") ? ncclFloors(sections.get("nccl")) : Map.of());
  }

  private static Map<NcclPath, Double> ncclFloors(Value section) {
    Map<String, Value> lines =
        given(section.mapping(Stream.of(NcclPath.values()).map(NcclPath::key).toList()));
    return Stream.of(NcclPath.values())
        .filter(path -> lines.containsKey(path.key()))
        .collect(
            Collectors.toUnmodifiableMap(
                path -> path,
                path -> requireNonNull(lines.get(path.key())).as(ProfileFile::gigabytes)));
  }

  private static double gigabytes(String written) {
    Matcher speed =
        Pattern.compile("(?:>=? *)?(\\d{1,5}(?:\\.\\d+)?) *(?:GB/s)?").matcher(written.strip());
    if (!speed.matches()) {
      throw new BadInputException("'" + written + "' is not a bus bandwidth such as 400 GB/s.");
    }
    return Double.parseDouble(speed.group(1));
  }

  /** Where a key with no value is let through, it asks for nothing. */
  private static Map<String, Value> given(Map<String, Value> lines) {
    lines.values().removeIf(Value::isNull);
    return lines;
  }

  private static List<ProfileRule> fixedKeys(String section, Value value) {
    Map<String, ProfileKey> keys = ProfileKey.in(section);
    Map<String, Value> lines = given(value.mapping(keys.keySet()));
    Constraint<Long> activePorts =
        lines.containsKey("activePorts") ? lines.get("activePorts").as(Constraint::count) : null;
    var rules = new ArrayList<ProfileRule>();
    lines.forEach((name, line) -> {
      ProfileKey key = requireNonNull(keys.get(name));
      if (key == ProfileKey.PARTITIONS) {
        rules.add(key.rule(line.list().stream().map(Value::text).collect(joining(",")), null));
      } else if (key != ProfileKey.GPU_NVLINK || line.flag()) {
        rules.add(line.as(text -> key.rule(text, activePorts)));
      }
    });
    return rules;
  }
}
