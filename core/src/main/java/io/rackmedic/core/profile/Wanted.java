package io.rackmedic.core.profile;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of a profile: its words, and the test that they stand for.
 *
 * @param written as the person wrote it
 */
public record Wanted<T>(String written, Predicate<T> test) {
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([A-Za-z/]*)");
  private static final Pattern VERSION =
      Pattern.compile("[RrVv]?(\\d{1,9}(?:\\.\\d{1,9}){0,5})(?:\\.[x*])?");
  private static final Pattern NVIDIA_ARCH =
      Pattern.compile("(?:sm|compute)[_ -]?(\\d{2,3})[af]?|(\\d{1,2})\\.(\\d)");
  // A card keeps a little for itself: an H100 "80GB" has 79.6 GiB.
  private static final double MEMORY_TOLERANCE = 0.01;

  private static <T> Wanted<T> of(
      String written, Comparison bare, Function<String, ToIntFunction<T>> orderAgainst) {
    Predicate<T> all = _ -> true;
    for (Comparison.Term term : Comparison.parse(written, bare)) {
      ToIntFunction<T> order = orderAgainst.apply(term.operand());
      all = all.and(found -> term.comparison().holds(order.applyAsInt(found)));
    }
    return new Wanted<>(written.strip(), all);
  }

  /** A bare number is the least that will do. */
  public static Wanted<Long> count(String written) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          if (!operand.matches("\\d{1,6}")) {
            throw new BadInputException("'" + written + "' is not a count, such as 8.");
          }
          return found -> Long.compare(found, Long.parseLong(operand));
        });
  }

  public static Wanted<Long> bytes(String written) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          double wanted =
              quantity(
                  operand,
                  Map.of(
                      "gb", 1e9, "g", 1e9, "gib", 0x1p30, "gi", 0x1p30, "mb", 1e6, "mib", 0x1p20,
                      "mi", 0x1p20, "tb", 1e12, "tib", 0x1p40),
                  "a size with its unit, such as 80GB or 80 GiB");
          return found ->
              Math.abs(found.doubleValue() - wanted) <= wanted * MEMORY_TOLERANCE
                  ? 0
                  : Double.compare(found.doubleValue(), wanted);
        });
  }

  public static Wanted<Double> gigabits(String written) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          if (operand.matches(".*GB(/s(ec)?|ps)?")) {
            throw new BadInputException(
                "'" + operand + "' could be bytes or bits. Write gigabits, as in 400Gb/s.");
          }
          double wanted =
              quantity(
                  operand,
                  Map.of(
                      "g", 1.0, "gb", 1.0, "gb/s", 1.0, "gb/sec", 1.0, "gbps", 1.0, "gbit", 1.0,
                      "gbit/s", 1.0, "gbe", 1.0),
                  "a rate with its unit, such as 400Gb/s or 400G");
          return found -> Double.compare(found, wanted);
        });
  }

  private static double quantity(String text, Map<String, Double> units, String expected) {
    Matcher quantity = QUANTITY.matcher(text);
    Double unit = quantity.matches() ? units.get(quantity.group(2).toLowerCase(Locale.ROOT)) : null;
    if (unit == null) {
      throw new BadInputException("'" + text + "' is not " + expected + ".");
    }
    return Double.parseDouble(quantity.group(1)) * unit;
  }

  /** Compared in as many parts as were written, so a bare 535 is any release of that branch. */
  public static Wanted<String> version(String written) {
    return of(
        written,
        Comparison.EXACTLY,
        operand -> {
          Matcher version = VERSION.matcher(operand);
          if (!version.matches()) {
            throw new BadInputException(
                "'" + written + "' is not a version, such as '>= 535', R535 or 12.4.");
          }
          int[] wanted = parts(version.group(1));
          return found -> Arrays.compare(Arrays.copyOf(parts(found), wanted.length), wanted);
        });
  }

  private static int[] parts(String version) {
    return Pattern.compile("\\d{1,9}")
        .matcher(version)
        .results()
        .mapToInt(part -> Integer.parseInt(part.group()))
        .toArray();
  }

  /** NVIDIA's are ordered by compute capability. AMD's are only equal or not. */
  public static Wanted<String> arch(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT);
    if (text.matches("gfx\\p{XDigit}{3,4}")) {
      return new Wanted<>(written.strip(), text::equals);
    }
    Wanted<String> ordered =
        of(
            text,
            Comparison.EXACTLY,
            operand -> {
              Matcher arch = NVIDIA_ARCH.matcher(operand);
              if (!arch.matches()) {
                throw new BadInputException(
                    "'"
                        + written
                        + "' is not an architecture, such as sm_90, '>= sm_80' or gfx942.");
              }
              int wanted =
                  Integer.parseInt(
                      arch.group(1) != null ? arch.group(1) : arch.group(2) + arch.group(3));
              return found -> Integer.compare(parts(found)[0], wanted);
            });
    return new Wanted<>(
        written.strip(), found -> found.matches("sm_\\d+") && ordered.test.test(found));
  }

  /** Each word must be one of the model's, so A10 is not an A100. */
  public static Wanted<String> model(String written) {
    List<String> words = wordsOf(written);
    if (words.isEmpty()) {
      throw new BadInputException("'" + written + "' is not a model, such as H100.");
    }
    return new Wanted<>(written.strip(), found -> wordsOf(found).containsAll(words));
  }

  private static List<String> wordsOf(String model) {
    return Texts.words(model.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", " "));
  }
}
