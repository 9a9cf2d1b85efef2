package io.rackmedic.agent.host;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Numbers and tables as the kernel prints them. */
public final class Numbers {
  private Numbers() {}

  /** Decimal, or hexadecimal after {@code 0x}. All 64 bits are kept: see {@link #unsigned}. */
  public static Optional<Long> parse(String text) {
    try {
      return Optional.of(
          text.startsWith("0x")
              ? Long.parseUnsignedLong(text.substring(2), 16)
              : Long.parseUnsignedLong(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** A number from 0 to {@code most}; anything else is garbage. */
  public static Optional<Integer> small(@Nullable String text, int most) {
    return Optional.ofNullable(text)
        .flatMap(Numbers::parse)
        .filter(number -> number >= 0 && number <= most)
        .map(Long::intValue);
  }

  public static double unsigned(long bits) {
    return bits >= 0 ? (double) bits : (double) bits + 0x1p64;
  }

  /** Lines of a key, a separator and a value, split at the first separator. */
  public static Map<String, String> table(String text, char separator) {
    var table = new HashMap<String, String>();
    text.lines()
        .forEach(line -> {
          int at = line.indexOf(separator);
          if (at > 0) {
            table.putIfAbsent(line.substring(0, at).strip(), line.substring(at + 1).strip());
          }
        });
    return table;
  }
}
