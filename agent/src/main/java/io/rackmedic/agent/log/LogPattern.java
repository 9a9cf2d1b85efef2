package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry of patterns.yaml, which describes each key. One with no rule and no cases only mends or
 * explains others.
 */
record LogPattern(
    String id,
    List<String> from,
    List<String> has,
    @Nullable Pattern regex,
    boolean hasTrace,
    List<String> inModules,
    String device,
    @Nullable Storage on,
    List<String> mends,
    List<String> cancels,
    @Nullable LogRule rule,
    List<Case> cases,
    String sample) {
  private static final String PART_MARK = "/";
  private static final int LONGEST_NAME = 100;
  private static final List<String> RULE_KEYS =
      List.of(
          "kind",
          "severity",
          "count",
          "window",
          "until",
          "lasts",
          "live",
          "selfHealing",
          "needs",
          "unlessSeen",
          "unlessFailed",
          "advice");
  private static final List<String> MATCH_KEYS =
      List.of(
          "id", "from", "has", "regex", "trace", "in", "device", "on", "mends", "cancels", "cases",
          "sample");

  /** What the name of a block device in the message stands for. */
  enum Storage implements Word {
    DISK,
    FILESYSTEM
  }

  /** Another meaning, for a device of some sort that has had the message this often. */
  record Case(Devices.Sort when, LogRule rule) {}

  static LogPattern of(Value row) {
    Map<String, Value> keys =
        row.mapping(Stream.concat(MATCH_KEYS.stream(), RULE_KEYS.stream()).toList());
    LogRule rule = keys.containsKey("kind") ? rule(row) : null;
    return new LogPattern(
        row.required("id").text(),
        texts(row, "from"),
        texts(row, "has"),
        key(row, "regex").map(regex -> Pattern.compile(regex.text())).orElse(null),
        key(row, "trace").map(Value::flag).orElse(false),
        texts(row, "in"),
        key(row, "device").map(Value::text).orElse(rule == null ? LogMatch.EVERY_DEVICE : "module"),
        key(row, "on").map(on -> on.word(Storage.class)).orElse(null),
        texts(row, "mends"),
        texts(row, "cancels"),
        rule,
        key(row, "cases").stream()
            .flatMap(cases -> cases.list().stream())
            .map(LogPattern::caseOf)
            .toList(),
        row.required("sample").text());
  }

  private static Case caseOf(Value row) {
    Map<String, Value> keys =
        row.mapping(Stream.concat(Stream.of("when"), RULE_KEYS.stream()).toList());
    return new Case(requireNonNull(keys.get("when")).word(Devices.Sort.class), rule(row));
  }

  private static LogRule rule(Value row) {
    return new LogRule(
        row.required("kind").word(FindingKind.class),
        row.required("severity").word(Severity.class),
        "",
        row.required("advice").text(),
        key(row, "count").map(count -> count.number(1, LogSettings.MAX_COUNT)).orElse(1),
        key(row, "window").map(Value::duration).orElse(Duration.ZERO),
        key(row, "until").map(until -> until.word(LogRule.Until.class)).orElse(LogRule.Until.AGED),
        key(row, "lasts").map(Value::duration).orElse(LogRule.DEFAULT_DURATION),
        key(row, "live").map(live -> live.word(Severity.class)).orElse(null),
        key(row, "selfHealing").map(Value::flag).orElse(false),
        key(row, "unlessSeen").map(Value::text).orElse(null),
        texts(row, "unlessFailed"),
        key(row, "needs").map(needs -> needs.word(Cure.class)).orElse(null));
  }

  private static Optional<Value> key(Value row, String name) {
    return Optional.ofNullable(row.mapping().get(name));
  }

  private static List<String> texts(Value row, String name) {
    return key(row, name).stream().flatMap(list -> list.list().stream()).map(Value::text).toList();
  }

  boolean isAboutABridge() {
    return cases.stream().anyMatch(each -> each.when() == Devices.Sort.ABOVE_GPU);
  }

  /** The pattern's id in a fact's, which may also name a part of the device. */
  static String idIn(String factsRule) {
    int mark = factsRule.indexOf(PART_MARK);
    return mark < 0 ? factsRule : factsRule.substring(0, mark);
  }

  /**
   * Matches a message.
   *
   * @param nearby the PCI address to use if it names none
   */
  @Nullable LogMatch match(LogLine line, @Nullable String nearby) {
    String text = line.text();
    if (!startsWithAny(text, from) || !hasAny(text) || !isInModules(line)) {
      return null;
    }
    Matcher found = regex == null ? null : regex.matcher(text);
    if (found != null && !found.find()) {
      return null;
    }
    String part = group(found, "part");
    String times = group(found, "times");
    return new LogMatch(
        part == null ? id : id + PART_MARK + part,
        deviceOf(line, found, nearby),
        null,
        mends,
        part == null ? cancels : cancels.stream().map(other -> other + PART_MARK + part).toList(),
        times == null ? 1 : Math.max(1, Integer.parseInt(times)));
  }

  private String deviceOf(LogLine line, @Nullable Matcher found, @Nullable String nearby) {
    String named = line.device() != null ? line.device() : group(found, "device");
    if (named != null) {
      return Texts.clip(device.contains("{}") ? device.replace("{}", named) : named, LONGEST_NAME);
    }
    String pci = group(found, "pci");
    if (pci != null) {
      return LoggedAddress.inFull(pci);
    }
    // The head of a trace holds a task's name, which is anyone's to choose.
    String address = hasTrace ? null : LoggedAddress.in(line.text()).orElse(nearby);
    if (address != null) {
      return address;
    }
    return device.equals("module") ? Texts.clip(line.text().split("[ :]", 2)[0], 64) : device;
  }

  private static @Nullable String group(@Nullable Matcher found, String name) {
    return found != null && found.namedGroups().containsKey(name) ? found.group(name) : null;
  }

  static boolean startsWithAny(String text, List<String> starts) {
    for (String start : starts) {
      if (text.startsWith(start)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasAny(String message) {
    for (String text : has) {
      if (message.contains(text)) {
        return true;
      }
    }
    return has.isEmpty();
  }

  private boolean isInModules(LogLine line) {
    return inModules.isEmpty()
        || line.modules().stream().anyMatch(module -> startsWithAny(module, inModules));
  }
}
