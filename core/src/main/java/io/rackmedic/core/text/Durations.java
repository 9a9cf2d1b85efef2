package io.rackmedic.core.text;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 90s}, {@code 15 min}, {@code 1h30m}. */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([a-z]+)");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Durations() {}

  public static Duration parse(String typed) {
    String text = typed.strip().toLowerCase(Locale.ROOT);
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = PART.matcher(text);
    double millis = 0;
    int end = 0;
    while (part.find()) {
      millis += Double.parseDouble(part.group(1)) * unit(part.group(2), typed).toMillis();
      end = part.end();
    }
    if (end == 0 || end != text.length()) {
      throw notADuration(typed);
    }
    if (millis > (double) LONGEST.toMillis()) {
      throw new BadInputException("'" + typed + "' is more than ten years.");
    }
    return Duration.ofMillis(Math.round(millis));
  }

  /** The two largest units, as in {@code 3h20m}. */
  public static String format(Duration duration) {
    if (duration.isNegative()) {
      return "0s";
    }
    if (duration.toDays() > 0) {
      return pair(duration.toDays(), "d", duration.toHoursPart(), "h");
    }
    if (duration.toHours() > 0) {
      return pair(duration.toHours(), "h", duration.toMinutesPart(), "m");
    }
    if (duration.toMinutes() > 0) {
      return pair(duration.toMinutes(), "m", duration.toSecondsPart(), "s");
    }
    return duration.toSeconds() + "s";
  }

  private static String pair(long large, String largeUnit, long small, String smallUnit) {
    return large + largeUnit + (small == 0 ? "" : small + smallUnit);
  }

  private static Duration unit(String unit, String typed) {
    return switch (unit) {
      case "ms" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      case "w", "week", "weeks" -> Duration.ofDays(7);
      default -> throw notADuration(typed);
    };
  }

  private static BadInputException notADuration(String typed) {
    return new BadInputException(
        "'" + typed + "' is not a duration. Give a unit, as in 30s, 15m, 2h or 7d.");
  }
}
