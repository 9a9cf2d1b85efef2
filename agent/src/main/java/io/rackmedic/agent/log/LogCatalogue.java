package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for the kernel log, from two data files and the site's overrides. */
public final class LogCatalogue {
  private static final List<String> KEYS =
      List.of(
          "id",
          "from",
          "has",
          "regex",
          "kind",
          "severity",
          "device",
          "count",
          "window",
          "until",
          "lasts",
          "live",
          "mends",
          "selfHealing",
          "needs",
          "unlessSeen",
          "advice",
          "sample");
  private static final Pattern ADDRESS =
      Pattern.compile("\\b\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]\\b");

  /** A pattern with no rule only mends or explains others. */
  record LogPattern(
      String id,
      List<String> from,
      List<String> has,
      @Nullable Pattern regex,
      String device,
      List<String> mends,
      @Nullable LogRule rule,
      String sample) {
    boolean matches(String message) {
      for (String start : from) {
        if (message.startsWith(start)) {
          return hasAny(message) && (regex == null || regex.matcher(message).find());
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
  }

  /** Apart, so that the files are read once for any number of simulated nodes. */
  private static final class Shipped {
    static final List<LogPattern> PATTERNS =
        resource("patterns.yaml").list().stream().map(LogCatalogue::pattern).toList();
    static final Value XIDS = resource("xids.yaml");
    static final Xids DEFAULT_XIDS = new Xids(XIDS, LogSettings.DEFAULT);
  }

  private final LogSettings settings;
  private volatile @Nullable Xids xids;

  public LogCatalogue(LogSettings settings) {
    this.settings = settings;
  }

  private static Value resource(String name) {
    return Value.ofDocument(name, TextFiles.resource(LogCatalogue.class, name));
  }

  private static LogPattern pattern(Value row) {
    Map<String, Value> keys = row.mapping(KEYS);
    Function<String, Optional<Value>> key = name -> Optional.ofNullable(keys.get(name));
    LogRule rule =
        key.apply("kind")
            .map(kind ->
                new LogRule(
                    kind.word(FindingKind.class),
                    row.required("severity").word(Severity.class),
                    "",
                    row.required("advice").text(),
                    key.apply("count")
                        .map(count -> count.number(1, LogSettings.MAX_COUNT))
                        .orElse(1),
                    key.apply("window").map(Value::duration).orElse(Duration.ZERO),
                    key.apply("until")
                        .map(until -> until.word(LogRule.Until.class))
                        .orElse(LogRule.Until.AGED),
                    key.apply("lasts").map(Value::duration).orElse(LogRule.DEFAULT_DURATION),
                    keys.containsKey("live"),
                    key.apply("selfHealing").map(Value::flag).orElse(false),
                    key.apply("unlessSeen").map(Value::text).orElse(null),
                    key.apply("needs").map(needs -> needs.word(Cure.class)).orElse(null)))
            .orElse(null);
    return new LogPattern(
        row.required("id").text(),
        texts(row.required("from")),
        key.apply("has").map(LogCatalogue::texts).orElse(List.of()),
        key.apply("regex").map(regex -> Pattern.compile(regex.text())).orElse(null),
        key.apply("device")
            .map(Value::text)
            .orElse(rule == null ? LogMatch.EVERY_DEVICE : "module"),
        key.apply("mends").map(LogCatalogue::texts).orElse(List.of()),
        rule,
        row.required("sample").text());
  }

  private static List<String> texts(Value list) {
    return list.list().stream().map(Value::text).toList();
  }

  static List<LogPattern> patterns() {
    return Shipped.PATTERNS;
  }

  boolean drills() {
    return settings.drills();
  }

  /**
   * Matches a message, which must start where the kernel's record starts.
   *
   * @param nearby the PCI address to use if it names none
   */
  Optional<LogMatch> match(String message, @Nullable String nearby) {
    if (Xids.isXid(message)) {
      return Xids.parse(message);
    }
    for (LogPattern pattern : Shipped.PATTERNS) {
      if (pattern.matches(message)) {
        String device =
            addressIn(message)
                .orElseGet(() ->
                    nearby != null
                        ? nearby
                        : pattern.device().equals("module")
                            ? firstWord(message)
                            : pattern.device());
        return Optional.of(new LogMatch(pattern.id(), device, null, pattern.mends()));
      }
    }
    return Optional.empty();
  }

  private static String firstWord(String message) {
    return Texts.clip(message.split("[ :]", 2)[0], 64);
  }

  static Optional<String> addressIn(String message) {
    Matcher address = ADDRESS.matcher(message);
    return address.find()
        ? Optional.of(address.group().toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  /** Empty for a message that raises nothing itself. */
  Optional<LogRule> rule(String id, @Nullable Integer code) {
    if (code == null) {
      return Shipped.PATTERNS.stream()
          .filter(pattern -> pattern.id().equals(id))
          .findFirst()
          .map(LogPattern::rule);
    }
    Xids known = xids;
    if (known == null) {
      known =
          settings.equals(LogSettings.DEFAULT)
              ? Shipped.DEFAULT_XIDS
              : new Xids(Shipped.XIDS, settings);
      xids = known;
    }
    return Optional.of(known.rule(id, code));
  }
}
