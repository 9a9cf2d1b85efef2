package io.rackmedic.core.node;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;

/** An operator's order to leave a node alone until a given time. */
public record Hold(String author, String reason, Instant until) {
  private static final int LONGEST_REASON = 400;

  private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

  public Hold {
    until = until.isAfter(LATEST) ? LATEST : until.isBefore(Instant.EPOCH) ? Instant.EPOCH : until;
    author = Texts.clip(author, 256);
    reason = Texts.clip(reason, LONGEST_REASON);
  }

  /** A new one, as a person asks for it. */
  public static Hold of(String author, String reason, String duration, Instant now) {
    Duration length = Durations.parse(duration);
    if (reason.isBlank() || reason.length() > LONGEST_REASON) {
      throw new BadInputException(
          "A hold needs a reason of 1 to " + LONGEST_REASON + " characters.");
    }
    if (length.isZero()) {
      throw new BadInputException("A hold must last longer than 0s.");
    }
    return new Hold(author, reason, now.plus(length));
  }
}
