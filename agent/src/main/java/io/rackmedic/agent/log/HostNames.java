package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.Hostlist;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells which host each message of a saved log is from. An empty name is a host with no name. */
final class HostNames {
  private static final int LONGEST_NAME = 253;
  private static final String TAG = " kernel";
  private static final List<String> AFTER_TAG = List.of(":", "[0]:", " - ");
  private static final String RULE = "----------";

  /** What clush -b and dshbak put between two rules, and what Ansible puts before the output. */
  private static final Pattern HEADING =
      Pattern.compile(
          "([A-Za-z0-9][\\w.,\\[\\]-]{0,252})(?: \\(\\d+\\)| \\| [A-Z]+ \\| rc=\\d+ >>)?");

  /** What stands where a host's name could, and is none. */
  private static final Set<String> NO_HOSTS =
      Set.of("kernel", "kern", "dmesg", Hostlist.NO_NAME, "localhost.localdomain");

  /** Some loggers put the priority between the host and the tag. */
  private static final Pattern PRIORITY =
      Pattern.compile("kern\\.[a-z]+|EMERG|ALERT|CRIT|ERR|WARNING|NOTICE|INFO|DEBUG");

  private String block = "";
  private String latest = "";
  private boolean afterRule;
  private @Nullable String heading;

  /** Takes every line, because some tools name the host once, above all of its output. */
  void take(String line) {
    boolean rule = line.startsWith(RULE) && line.chars().allMatch(character -> character == '-');
    String name = afterRule || line.endsWith(" >>") ? headingIn(line) : null;
    String begun = rule ? heading : line.endsWith(" >>") ? name : null;
    if (begun != null) {
      block = begun;
      latest = begun;
    }
    heading = begun == null ? name : null;
    afterRule = rule && begun == null;
  }

  private static @Nullable String headingIn(String line) {
    Matcher name = HEADING.matcher(line);
    return name.matches() && !isPlainWord(name.group(1)) ? name.group(1) : null;
  }

  String block() {
    return block;
  }

  String of(SavedLine line) {
    // The further lines of one message are only indented.
    if (line.host() == null && !line.prefix().isEmpty() && line.prefix().isBlank()) {
      return latest;
    }
    latest = requireNonNullElse(line.host(), block);
    return latest;
  }

  /** The host that the text before a message names. Syslog's name goes before that of pdsh. */
  static @Nullable String in(String prefix) {
    int tag = prefix.indexOf(TAG);
    boolean tagged =
        tag >= 0 && LogPattern.startsWithAny(prefix.substring(tag + TAG.length()), AFTER_TAG);
    String logged = tagged ? beforeTag(prefix, tag) : null;
    return logged != null ? logged : label(prefix);
  }

  private static @Nullable String beforeTag(String prefix, int end) {
    int start = prefix.lastIndexOf(' ', end - 1) + 1;
    String word = prefix.substring(start, end);
    if (start > 1 && mayBePriority(word) && PRIORITY.matcher(word).matches()) {
      return beforeTag(prefix, start - 1);
    }
    return orNull(word);
  }

  private static boolean mayBePriority(String word) {
    return word.startsWith("kern.") || (!word.isEmpty() && Character.isUpperCase(word.charAt(0)));
  }

  /**
   * As in {@code gpu07: }. The kernel's own subjects have that form too, such as {@code rcu: }, so
   * a plain word counts only before a time.
   */
  private static @Nullable String label(String prefix) {
    int end = prefix.startsWith("[") ? -1 : prefix.indexOf(": ");
    String name = end < 0 ? null : orNull(prefix.substring(0, end).stripLeading());
    if (name == null) {
      return null;
    }
    String rest = prefix.substring(end + 2);
    boolean beforeTime =
        rest.startsWith("{")
            || rest.contains("kernel")
            || (rest.startsWith("[") && !rest.startsWith("[<"));
    return beforeTime || !isPlainWord(name) ? name : null;
  }

  private static boolean isPlainWord(String name) {
    return name.contains("_") || name.chars().allMatch(Character::isLetter);
  }

  /** The word, if it can be a host's name or its IPv4 address. */
  static @Nullable String orNull(String word) {
    boolean hasLetter = false;
    int dots = 0;
    for (int i = 0; i < word.length(); i++) {
      char next = word.charAt(i);
      if (Character.isLetter(next)) {
        hasLetter = true;
      } else if (next == '.') {
        dots++;
      } else if (!Character.isDigit(next) && next != '-' && next != '_') {
        return null;
      }
    }
    return (hasLetter || dots == 3) && word.length() <= LONGEST_NAME && !NO_HOSTS.contains(word)
        ? word
        : null;
  }
}
