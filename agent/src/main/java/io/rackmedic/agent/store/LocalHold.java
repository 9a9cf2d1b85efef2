package io.rackmedic.agent.store;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Hold;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * A hold that someone has set on the node itself. The command writes this file, and the agent only
 * reads it.
 */
public final class LocalHold {
  public static final String FILE = "hold.json";

  private LocalHold() {}

  /** A file that makes no sense was still put there to keep us away. */
  public static Optional<Hold> parse(Optional<String> text, Instant now) {
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.of(Json.read(text.get(), Hold.class))
              .filter(hold -> hold.until().isAfter(now));
    } catch (MalformedException e) {
      return Optional.of(
          new Hold(
              "someone on the node",
              FILE + " is damaged; run 'rackmedic release --here'",
              now.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(2))));
    }
  }
}
