package io.rackmedic.core.text;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Node names, and Slurm's notation for many of them: {@code gpu[001-004,010],login1}. */
public final class Hostlist {
  private static final int MOST_NAMES = 200_000;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,252}");
  private static final Pattern RANGE =
      Pattern.compile("\\s*(\\d{1,9})\\s*(?:-\\s*(\\d{1,9})\\s*)?");

  private Hostlist() {}

  /** Whether the text is safe as a label, a path segment and a command argument. */
  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  public static String requireName(String name) {
    if (!isName(name)) {
      throw new BadInputException(
          "'"
              + Texts.clip(name, 80)
              + "' is not a node name. Use letters, digits, '.', '_' and '-'.");
    }
    return name;
  }

  /** The names in the order written, each once. Commas and blanks both separate. */
  public static Set<String> expand(String hostlist) {
    var names = new LinkedHashSet<String>();
    List<String> stems = List.of("");
    int at = 0;
    while (at <= hostlist.length()) {
      char next = at < hostlist.length() ? hostlist.charAt(at) : ',';
      if (next == ',' || Character.isWhitespace(next)) {
        stems.stream()
            .filter(stem -> !stem.isEmpty())
            .forEach(stem -> names.add(requireName(stem)));
        requireFew(names.size());
        stems = List.of("");
        at++;
      } else if (next == '[') {
        int close = hostlist.indexOf(']', at);
        if (close < 0) {
          throw new BadInputException("'" + Texts.clip(hostlist, 80) + "' has a '[' with no ']'.");
        }
        stems = product(stems, numbers(hostlist.substring(at + 1, close)));
        at = close + 1;
      } else {
        stems = product(stems, List.of(String.valueOf(next)));
        requireName(stems.getFirst());
        at++;
      }
    }
    return Collections.unmodifiableSet(names);
  }

  private static List<String> numbers(String ranges) {
    var numbers = new ArrayList<String>();
    for (String text : ranges.split(",", -1)) {
      Matcher range = RANGE.matcher(text);
      if (!range.matches()) {
        throw new BadInputException(
            "'" + Texts.clip(text, 80) + "' is not a number or a range such as 01-16.");
      }
      int first = Integer.parseInt(range.group(1));
      int last = Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)));
      if (last < first) {
        throw new BadInputException("The range '" + text + "' runs backwards.");
      }
      requireFew(numbers.size() + last - first + 1L);
      for (int number = first; number <= last; number++) {
        String digits = Integer.toString(number);
        numbers.add("0".repeat(Math.max(0, range.group(1).length() - digits.length())) + digits);
      }
    }
    return numbers;
  }

  private static List<String> product(List<String> stems, List<String> endings) {
    requireFew((long) stems.size() * endings.size());
    return stems.stream().flatMap(stem -> endings.stream().map(stem::concat)).toList();
  }

  private static void requireFew(long count) {
    if (count > MOST_NAMES) {
      throw new BadInputException("A hostlist may name at most " + MOST_NAMES + " nodes.");
    }
  }
}
