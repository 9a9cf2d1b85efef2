package io.rackmedic.core.text;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Node names, and Slurm's notation for many of them: {@code gpu[001-004,010],login1}. */
public final class Hostlist {
  /** What a machine is called until it has learned its name. */
  public static final String NO_NAME = "localhost";

  private static final int MAX_NAMES = 200_000;
  private static final long MAX_CHARACTERS = 32 << 20;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,252}");
  private static final Pattern RANGE =
      Pattern.compile("\\s*(\\d{1,9})\\s*(?:-\\s*(\\d{1,9})\\s*)?");

  private static final Pattern NUMBERED = Pattern.compile("(.*\\D)(\\d{1,9})");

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
    long characters = 0;
    while (at <= hostlist.length()) {
      char next = at < hostlist.length() ? hostlist.charAt(at) : ',';
      if (next == ',' || Character.isWhitespace(next)) {
        stems.stream()
            .filter(stem -> !stem.isEmpty())
            .forEach(stem -> names.add(requireName(stem)));
        requireFew(names.size());
        stems = List.of("");
        at++;
        continue;
      }
      List<String> endings;
      if (next == '[') {
        int close = hostlist.indexOf(']', at);
        if (close < 0) {
          throw new BadInputException("'" + Texts.clip(hostlist, 80) + "' has a '[' with no ']'.");
        }
        endings = numbers(hostlist.substring(at + 1, close));
        at = close + 1;
      } else {
        endings = List.of(literalAt(hostlist, at));
        at += endings.getFirst().length();
      }
      // Before it is made: a short list can stand for gigabytes.
      requireFew((long) stems.size() * endings.size());
      characters +=
          (long) stems.size()
              * endings.size()
              * requireName(stems.getFirst() + endings.getFirst()).length();
      if (characters > MAX_CHARACTERS) {
        throw new BadInputException(
            "'" + Texts.clip(hostlist, 80) + "' is too long a hostlist when it is written out.");
      }
      stems = product(stems, endings);
    }
    return Collections.unmodifiableSet(names);
  }

  private static String literalAt(String hostlist, int start) {
    int end = start;
    while (end < hostlist.length()
        && "[,".indexOf(hostlist.charAt(end)) < 0
        && !Character.isWhitespace(hostlist.charAt(end))) {
      end++;
    }
    return hostlist.substring(start, end);
  }

  /** The names in Slurm's notation, sorted. {@link #expand} gives them back. */
  public static String compress(Collection<String> names) {
    var byStem = new TreeMap<String, List<String>>();
    var parts = new TreeSet<String>();
    for (String name : Set.copyOf(names)) {
      Matcher numbered = NUMBERED.matcher(name);
      if (numbered.matches()) {
        byStem.computeIfAbsent(numbered.group(1), _ -> new ArrayList<>()).add(numbered.group(2));
      } else {
        parts.add(name);
      }
    }
    byStem.forEach((stem, numbers) ->
        parts.add(stem + (numbers.size() == 1 ? numbers.getFirst() : ranges(numbers))));
    return String.join(",", parts);
  }

  private static String ranges(List<String> numbers) {
    numbers.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    var ranges = new StringJoiner(",", "[", "]");
    for (int first = 0; first < numbers.size(); ) {
      int last = first;
      while (last + 1 < numbers.size()
          && numbers
              .get(last + 1)
              .equals(
                  padded(Integer.parseInt(numbers.get(last)) + 1, numbers.get(first).length()))) {
        last++;
      }
      ranges.add(numbers.get(first) + (last == first ? "" : "-" + numbers.get(last)));
      first = last + 1;
    }
    return ranges.toString();
  }

  private static String padded(int number, int width) {
    String digits = Integer.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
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
        numbers.add(padded(number, range.group(1).length()));
      }
    }
    return numbers;
  }

  private static List<String> product(List<String> stems, List<String> endings) {
    return stems.stream().flatMap(stem -> endings.stream().map(stem::concat)).toList();
  }

  private static void requireFew(long count) {
    if (count > MAX_NAMES) {
      throw new BadInputException("A hostlist may name at most " + MAX_NAMES + " nodes.");
    }
  }

  /** As {@link #expand}, for a command that needs a node. */
  public static Set<String> expandSome(String hostlist) {
    Set<String> names = expand(hostlist);
    if (names.isEmpty()) {
      throw new BadInputException("Name at least one node.");
    }
    return names;
  }
}
