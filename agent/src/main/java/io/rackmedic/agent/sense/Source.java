package io.rackmedic.agent.sense;

import io.rackmedic.agent.host.Change;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One isolated way of reading the host. At most one call of {@link #read} is ever in flight. */
public interface Source<T> {
  /** How often a source is read. */
  enum Cadence {
    /** Each second. */
    FAST,
    /**
     * Every ten seconds if all of its {@link #changes} are announced, and otherwise each second.
     */
    ON_CHANGE,
    /** Every five seconds. */
    MEDIUM,
    /** At the telemetry interval. No repair waits for these to be judged. */
    TELEMETRY
  }

  String name();

  Class<T> type();

  Cadence cadence();

  /** After any of these it is read at once, whatever its cadence. */
  default Set<Change> changes() {
    return Set.of();
  }

  /** May block, even for ever. It fails as a whole only if nothing of use could be read. */
  T read() throws IOException;

  /**
   * The next read must take no shortcut, because it judges a repair. Called on the thread that will
   * read.
   */
  default void invalidateCaches() {}

  /** What a read that has not returned is waiting for. Called from another thread. */
  default Activity activity() {
    return new Activity(name(), "reading " + name(), 1);
  }

  /**
   * A new source that leaves out the devices on which calls are stuck, if the others can be read
   * without them.
   */
  default Optional<Source<?>> without(List<String> devices) {
    return Optional.empty();
  }

  /**
   * A call in progress.
   *
   * @param patience how many deadlines it may take
   */
  record Activity(String device, String description, int patience) {}
}
