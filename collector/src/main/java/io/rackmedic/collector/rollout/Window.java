package io.rackmedic.collector.rollout;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hours of the week in which a rollout's nodes may begin.
 *
 * @param days those on which it opens. It may close on the next.
 */
record Window(Set<DayOfWeek> days, LocalTime opens, LocalTime closes, ZoneId zone) {
  private static final Pattern FORM =
      Pattern.compile("(?:(.*?)\\s+)?(\\d\\d?):(\\d\\d)\\s*[-–]\\s*(\\d\\d?):(\\d\\d)");

  static Window parse(String typed, @Nullable String zone) {
    Matcher parts = FORM.matcher(Texts.clip(typed, 200).strip());
    try {
      if (parts.matches()) {
        return new Window(
            parts.group(1) == null ? EnumSet.allOf(DayOfWeek.class) : days(parts.group(1), typed),
            time(parts.group(2), parts.group(3)),
            time(parts.group(4), parts.group(5)),
            zone(zone));
      }
    } catch (DateTimeException e) {
      // An hour or a minute that does not exist, which is reported below.
    }
    throw notAWindow(typed);
  }

  private static LocalTime time(String hour, String minute) {
    return hour.equals("24") && minute.equals("00")
        ? LocalTime.MIDNIGHT
        : LocalTime.of(Integer.parseInt(hour), Integer.parseInt(minute));
  }

  private static ZoneId zone(@Nullable String name) {
    try {
      return ZoneId.of(requireNonNullElse(name, "UTC"));
    } catch (DateTimeException e) {
      throw new BadInputException(
          "'"
              + Texts.clip(String.valueOf(name), 60)
              + "' is not a time zone such as Europe/Berlin.",
          e);
    }
  }

  private static Set<DayOfWeek> days(String list, String typed) {
    var days = EnumSet.noneOf(DayOfWeek.class);
    for (String range : Texts.words(list.replace(',', ' '))) {
      List<DayOfWeek> ends = Stream.of(range.split("-", 2)).map(name -> day(name, typed)).toList();
      for (DayOfWeek day = ends.getFirst(); day != ends.getLast(); day = day.plus(1)) {
        days.add(day);
      }
      days.add(ends.getLast());
    }
    if (days.isEmpty()) {
      throw notAWindow(typed);
    }
    return days;
  }

  private static DayOfWeek day(String name, String typed) {
    return Stream.of(DayOfWeek.values())
        .filter(day -> name.length() >= 3 && day.name().startsWith(name.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> notAWindow(typed));
  }

  private static BadInputException notAWindow(String typed) {
    return new BadInputException(
        "'"
            + Texts.clip(typed, 60)
            + "' is not a window such as 22:00-06:00 or 'Mon-Fri 09:00-16:00'.");
  }

  boolean isOpen(Instant now) {
    ZonedDateTime local = now.atZone(zone);
    LocalTime time = local.toLocalTime();
    boolean openedToday = days.contains(local.getDayOfWeek()) && !time.isBefore(opens);
    return opens.isBefore(closes)
        ? openedToday && time.isBefore(closes)
        : openedToday || (days.contains(local.getDayOfWeek().minus(1)) && time.isBefore(closes));
  }

  ZonedDateTime nextOpening(Instant now) {
    return Stream.iterate(now.atZone(zone).toLocalDate(), day -> day.plusDays(1))
        .filter(day -> days.contains(day.getDayOfWeek()))
        .map(day -> day.atTime(opens).atZone(zone))
        .filter(opening -> opening.toInstant().isAfter(now))
        .findFirst()
        .orElseThrow();
  }
}
