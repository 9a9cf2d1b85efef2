package io.rackmedic.agent.log;

import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules for the kernel log, from two data files and the site's overrides. */
public final class LogCatalogue {
  /** Apart, so that the files are read once for any number of simulated nodes. */
  private static final class Shipped {
    static final List<LogPattern> PATTERNS =
        resource("patterns.yaml").list().stream().map(LogPattern::of).toList();
    static final Map<String, LogPattern> BY_ID =
        PATTERNS.stream().collect(Collectors.toMap(LogPattern::id, pattern -> pattern));
    static final List<List<LogPattern>> BY_FIRST_LETTER =
        IntStream.range(0, 128).mapToObj(Shipped::startingWith).toList();
    static final Set<String> EXPLAINING =
        PATTERNS.stream()
            .flatMap(pattern -> Stream.ofNullable(pattern.rule()))
            .flatMap(rule -> Stream.ofNullable(rule.unlessSeen()))
            .collect(Collectors.toSet());
    static final Value XIDS = resource("xids.yaml");
    static final Xids DEFAULT_XIDS = new Xids(XIDS, LogSettings.DEFAULT);

    private static List<LogPattern> startingWith(int letter) {
      return PATTERNS.stream()
          .filter(pattern -> pattern.from().stream().anyMatch(start -> start.charAt(0) == letter))
          .toList();
    }
  }

  private static final int MAX_PROCESS_NAME = 15;
  private static final Pattern PROCESS_AND_ID =
      Pattern.compile(".{0," + MAX_PROCESS_NAME + "}\\[\\d+]: ", Pattern.DOTALL);

  private final LogSettings settings;
  private volatile @Nullable Xids xids;

  public LogCatalogue(LogSettings settings) {
    this.settings = settings;
  }

  private static Value resource(String name) {
    return Value.ofDocument(name, TextFiles.resource(LogCatalogue.class, name));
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
  Optional<LogMatch> match(LogLine line, @Nullable String nearby) {
    String message = line.text();
    if (isAboutAProcess(message)) {
      return Optional.empty();
    }
    if (Xids.isXid(message)) {
      return Xids.parse(message);
    }
    if (message.isEmpty() || message.charAt(0) >= Shipped.BY_FIRST_LETTER.size()) {
      return Optional.empty();
    }
    for (LogPattern pattern : Shipped.BY_FIRST_LETTER.get(message.charAt(0))) {
      LogMatch hit = pattern.match(line, nearby);
      if (hit != null) {
        return Optional.of(hit);
      }
    }
    return Optional.empty();
  }

  /**
   * A report such as a segfault begins with the process's name and goes on with its file's. Any
   * user chooses both, and so could have it pass for a driver's message.
   */
  private static boolean isAboutAProcess(String message) {
    return message.lastIndexOf('[', MAX_PROCESS_NAME) >= 0
        && PROCESS_AND_ID.matcher(message).lookingAt();
  }

  /** Null for an Xid, and for an id that only another version has. */
  @Nullable LogPattern pattern(String id) {
    return Shipped.BY_ID.get(LogPattern.idIn(id));
  }

  /** False for a message that has done all that it can once it has mended others. */
  boolean isWorthCounting(LogMatch hit) {
    LogPattern pattern = pattern(hit.rule());
    return pattern == null
        || pattern.rule() != null
        || !pattern.cases().isEmpty()
        || Shipped.EXPLAINING.contains(pattern.id());
  }

  /** Empty for a message that raises nothing itself, or only for some devices. */
  Optional<LogRule> rule(String id, @Nullable Integer code) {
    if (code == null) {
      return Optional.ofNullable(pattern(id)).map(LogPattern::rule);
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
