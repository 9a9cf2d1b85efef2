package io.rackmedic.collector.replay;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** The time that was asked for, with both of its ends. */
public record TimeRange(Instant since, Instant until) {
  public static final TimeRange ALL = new TimeRange(Instant.EPOCH, Instant.MAX);

  /** With no end, it takes all that is recorded by the time it is read. */
  public static TimeRange parse(String since, @Nullable String until, Instant now) {
    var range =
        new TimeRange(
            moment("since", since, now), until == null ? Instant.MAX : moment("until", until, now));
    if (range.since.isAfter(now)) {
      throw new BadInputException(
          "'since' lies in the future. Give a duration such as 30d, or a day in the past.");
    }
    if (!range.since.isBefore(range.until)) {
      throw new BadInputException(
          "'since' must be earlier than 'until', as in --since 30d --until 7d.");
    }
    return range;
  }

  /** The name is the option's, for a complaint. */
  public static Instant moment(String name, String typed, Instant now) {
    String text = typed.strip();
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
      }
      return text.matches("\\d{4}-.*")
          ? OffsetDateTime.parse(text).toInstant()
          : now.minus(Durations.parse(text));
    } catch (DateTimeParseException | BadInputException e) {
      throw new BadInputException(
          "'"
              + name
              + "' takes a duration of up to ten years (30d), a day (2026-03-01) or a moment"
              + " (2026-03-01T08:00:00Z), not '"
              + Texts.clip(text, 60)
              + "'.",
          e);
    }
  }

  boolean contains(Instant moment) {
    return !moment.isBefore(since) && !moment.isAfter(until);
  }
}
