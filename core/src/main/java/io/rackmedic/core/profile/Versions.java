package io.rackmedic.core.profile;

import java.util.Optional;
import java.util.regex.Pattern;

/** Versions as programs print them: {@code 535.54.03}, {@code 24.10-1.1.4}, {@code 2.4.0+cu121}. */
final class Versions {
  static final String NUMBERS = "\\d{1,9}(?:[.-]\\d{1,9}){0,7}";
  private static final Pattern LEADING = Pattern.compile(NUMBERS);
  private static final Pattern PART = Pattern.compile("\\d{1,9}");

  private Versions() {}

  /** The first run of numbers, without a build's tag such as {@code +cu121} or {@code -generic}. */
  static Optional<String> leading(String version) {
    return LEADING.matcher(version).results().findFirst().map(found -> found.group());
  }

  static int[] parts(String version) {
    return PART.matcher(leading(version).orElse(""))
        .results()
        .mapToInt(part -> Integer.parseInt(part.group()))
        .toArray();
  }
}
