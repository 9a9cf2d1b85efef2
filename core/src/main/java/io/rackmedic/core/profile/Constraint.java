package io.rackmedic.core.profile;

import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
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
public record Constraint<T>(String written, Predicate<T> test) {
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([A-Za-z/]*)");
  // As uname, ofed_info and pip print them, with a build's tag after the numbers.
  private static final Pattern VERSION =
      Pattern.compile(
          "(?:[RrVv]|MLNX_OFED_LINUX-|OFED-internal-)?("
              + Versions.NUMBERS
              + ")(?:\\.\\*|(?:[.+~-][A-Za-z]|(?:a|b|rc)\\d|\\+\\d)[\\w.+~-]{0,60}|:)?");
  private static final Map<String, Double> BYTE_UNITS =
      Map.ofEntries(
          Map.entry("mb", 1e6),
          Map.entry("mib", 0x1p20),
          Map.entry("mi", 0x1p20),
          Map.entry("gb", 1e9),
          Map.entry("g", 1e9),
          Map.entry("gib", 0x1p30),
          Map.entry("gi", 0x1p30),
          Map.entry("tb", 1e12),
          Map.entry("t", 1e12),
          Map.entry("tib", 0x1p40),
          Map.entry("ti", 0x1p40));
  private static final Pattern VBIOS = Pattern.compile("\\p{XDigit}{2}(\\.\\p{XDigit}{2}){0,5}");
  private static final Pattern NVIDIA_ARCH =
      Pattern.compile("(?:sm|compute)[_ -]?(\\d{2,3})[af]?|(\\d{1,2})\\.(\\d)");

  private static <T> Constraint<T> of(
      String written, Comparison bare, Function<String, ToIntFunction<T>> orderAgainst) {
    Predicate<T> all = _ -> true;
    for (Comparison.Term term : Comparison.parse(written, bare)) {
      ToIntFunction<T> order = orderAgainst.apply(term.operand());
      all = all.and(found -> term.comparison().holds(order.applyAsInt(found)));
    }
    return new Constraint<>(written.strip(), all);
  }

  /** A bare number is the least that will do. */
  public static Constraint<Long> count(String written) {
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

  /**
   * Tests the MTU of a network interface. A size that RDMA packets can have means theirs, and any
   * other the interface's own.
   */
  static Constraint<Integer> mtu(String written) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          int wanted = whole(operand, 256, 65_535, "an MTU in bytes, such as 4096");
          return found ->
              Integer.compare(
                  Rail.RDMA_MTUS.contains(wanted) ? Rail.rdmaMtu(found) : found, wanted);
        });
  }

  static Constraint<String> gid(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT);
    return switch (text) {
      case "ipv4", "ipv6" -> new Constraint<>(written.strip(), text::equals);
      case "any", "true", "yes" ->
          new Constraint<>(written.strip(), found -> !found.equals(Rail.Address.NONE.word()));
      default -> throw new BadInputException("'" + written + "' is not ipv4, ipv6 or any.");
    };
  }

  static Constraint<Integer> gidIndex(String written) {
    int wanted = whole(written.strip(), 0, 1023, "an index in the GID table, such as 3");
    return new Constraint<>(written.strip(), found -> found == wanted);
  }

  static Constraint<Long> pcieGeneration(String written) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          int wanted =
              whole(
                  operand.replaceFirst("(?i)^gen ?", ""),
                  1,
                  7,
                  "a PCIe generation, such as 5 or Gen5");
          return found -> Long.compare(found, wanted);
        });
  }

  private static int whole(String text, int least, int most, String expected) {
    if (!text.matches("\\d{1,6}")
        || Integer.parseInt(text) < least
        || Integer.parseInt(text) > most) {
      throw new BadInputException("'" + text + "' is not " + expected + ".");
    }
    return Integer.parseInt(text);
  }

  /** Either is met where the setting does not apply. */
  static Constraint<String> flag(String written) {
    String wanted =
        switch (written.strip().toLowerCase(Locale.ROOT)) {
          case "true", "yes", "on" -> "true";
          case "false", "no", "off" -> "false";
          default -> throw new BadInputException("'" + written + "' is neither true nor false.");
        };
    return new Constraint<>(
        written.strip(), found -> found.equals(wanted) || found.equals(Traits.NOT_APPLICABLE));
  }

  /** A card keeps a little for itself: an H100 "80GB" has 79.6 GiB. */
  static Constraint<Long> gpuMemory(String written) {
    return bytes(written, 0.01);
  }

  /** Firmware and the kernel keep more. */
  static Constraint<Long> hostMemory(String written) {
    return bytes(written, 0.03);
  }

  private static Constraint<Long> bytes(String written, double tolerance) {
    return of(
        written,
        Comparison.AT_LEAST,
        operand -> {
          double wanted =
              quantity(operand, BYTE_UNITS, "a size with its unit, such as 80GB or 80 GiB");
          return found ->
              Math.abs(found.doubleValue() - wanted) <= wanted * tolerance
                  ? 0
                  : Double.compare(found.doubleValue(), wanted);
        });
  }

  public static Constraint<Double> gigabits(String written) {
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
  public static Constraint<String> version(String written) {
    return of(
        written,
        Comparison.EXACTLY,
        operand -> {
          Matcher version = VERSION.matcher(operand);
          if (!version.matches()) {
            throw new BadInputException(
                "'" + written + "' is not a version, such as 12.4 or '>= 12.4'.");
          }
          int[] wanted = Versions.parts(version.group(1));
          return found ->
              Arrays.compare(Arrays.copyOf(Versions.parts(found), wanted.length), wanted);
        });
  }

  /** A version, or {@code any}. */
  static Constraint<String> installed(String written) {
    return List.of("any", "*", "true", "yes").contains(written.strip().toLowerCase(Locale.ROOT))
        ? new Constraint<>(written.strip(), _ -> true)
        : version(written);
  }

  /** NVIDIA's is pairs of hex digits, which sort as text. Another vendor's is only equal or not. */
  static Constraint<String> gpuFirmware(String written) {
    if (written.strip().matches("\\d{3}-[\\w-]+")) {
      return name(written);
    }
    return of(
        written,
        Comparison.EXACTLY,
        operand -> {
          if (!VBIOS.matcher(operand).matches()) {
            throw new BadInputException(
                "'" + written + "' is not a VBIOS version, such as 96.00.74.00.01.");
          }
          return found ->
              found
                  .substring(0, Math.min(found.length(), operand.length()))
                  .compareToIgnoreCase(operand);
        });
  }

  static Constraint<String> cpuArch(String written) {
    String arch =
        switch (written.strip().toLowerCase(Locale.ROOT)) {
          case "x86_64", "x86-64", "amd64", "x64" -> "x86_64";
          case "aarch64", "arm64" -> "aarch64";
          case "ppc64le", "ppc64el" -> "ppc64le";
          default ->
              throw new BadInputException("'" + written + "' is not x86_64, aarch64 or ppc64le.");
        };
    return new Constraint<>(written.strip(), arch::equals);
  }

  static Constraint<String> name(String written) {
    if (!written.strip().matches("[\\w.-]{1,64}")) {
      throw new BadInputException(
          "'"
              + written
              + "' is not one word, such as ubuntu or slurm. A version has a key of its own.");
    }
    return new Constraint<>(written.strip(), written.strip()::equalsIgnoreCase);
  }

  /** Names with commas between, each of which must be among those found. */
  static Constraint<String> allOf(String written) {
    List<String> names = Texts.words(written.replace(',', ' '));
    return new Constraint<>(
        String.join(",", names), found -> Texts.words(found.replace(',', ' ')).containsAll(names));
  }

  /** What a probe must have said: a word, or a version if it has a sign. */
  static Constraint<String> answer(String written) {
    if (written.strip().matches("[<>=≤≥].*|\\d[\\d.]*\\+")) {
      Constraint<String> version = version(written);
      // The numbers in the reason for a no are no version.
      return new Constraint<>(
          version.written,
          found ->
              !answerOf(found).equalsIgnoreCase("no")
                  && found.chars().anyMatch(Character::isDigit)
                  && version.test.test(found));
    }
    return new Constraint<>(
        written.strip(), found -> answerOf(found).equalsIgnoreCase(answerOf(written)));
  }

  /** Without the reason that may follow, as in {@code no: it needs sm_89}. */
  static String answerOf(String text) {
    String answer = text.replaceFirst("(?s): .*", "").strip();
    return switch (answer.toLowerCase(Locale.ROOT)) {
      case "true" -> "yes";
      case "false" -> "no";
      default -> answer;
    };
  }

  /** NVIDIA's are ordered by compute capability. AMD's are only equal or not. */
  public static Constraint<String> arch(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT);
    if (text.matches("gfx\\p{XDigit}{3,4}")) {
      return new Constraint<>(written.strip(), text::equals);
    }
    Constraint<String> ordered =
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
              return found -> Integer.compare(Versions.parts(found)[0], wanted);
            });
    return new Constraint<>(
        written.strip(), found -> found.matches("sm_\\d+") && ordered.test.test(found));
  }

  /** Each word must be one of the model's, so A10 is not an A100. */
  public static Constraint<String> model(String written) {
    List<String> words = wordsOf(written);
    if (words.isEmpty()) {
      throw new BadInputException("'" + written + "' is not a model, such as H100.");
    }
    return new Constraint<>(written.strip(), found -> wordsOf(found).containsAll(words));
  }

  private static List<String> wordsOf(String model) {
    return Texts.words(model.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", " "));
  }
}
