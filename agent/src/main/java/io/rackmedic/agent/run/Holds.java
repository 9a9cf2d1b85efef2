package io.rackmedic.agent.run;

import io.rackmedic.agent.diagnosis.AgentCheck;
import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The collector's hold and the node's own. Any thread may ask; the agent's loop rereads. */
final class Holds {
  private final StateFile state;
  private final Storage storage;
  private final Clock clock;
  private final CollectorTime collectorTime;
  private volatile Optional<Hold> local = Optional.empty();
  private Optional<String> text = Optional.empty();

  /** The node's time when the file was first read, less the monotonic time then. */
  private Instant origin = Instant.EPOCH;

  Holds(StateFile state, Storage storage, Clock clock, CollectorTime collectorTime) {
    this.state = state;
    this.storage = storage;
    this.clock = clock;
    this.collectorTime = collectorTime;
    reread();
  }

  /** A hold lasts for as long as it had left when it was first read, whatever the clock does. */
  void reread() {
    try {
      Optional<String> latest = storage.read(LocalHold.FILE);
      if (!latest.equals(text)) {
        text = latest;
        origin = clock.now().minus(clock.monotonic());
      }
    } catch (IOException e) {
      // What was last read stands.
    }
    local = LocalHold.parse(text, origin.plus(clock.monotonic()));
  }

  /** With its end by the collector's clock. */
  Optional<Hold> local() {
    Duration off = Duration.between(origin.plus(clock.monotonic()), collectorTime.now());
    long minutes =
        off.abs().compareTo(AgentCheck.CLOCK_TOLERANCE) < 0
            ? 0
            : Math.round(off.toSeconds() / 60.0);
    return local.map(hold ->
        new Hold(hold.author(), hold.reason(), hold.until().plus(Duration.ofMinutes(minutes))));
  }

  Optional<Hold> current() {
    return local.or(() -> state.get().holdAt(collectorTime.now()));
  }
}
