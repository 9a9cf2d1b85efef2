package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Counts each time that a link goes down, once: a poll may see it, or the port's counter, or both.
 */
public final class FlapDetector {
  /** By then both have been read. */
  private static final Duration RECONCILED_AFTER = Duration.ofMinutes(2);

  private static final int MAX_AT_ONCE = 255;

  private static final class Tally {
    boolean up;
    boolean hasBeenActive;
    @Nullable Double counter;
    long byPoll;
    long byCounter;
    long told;
    Duration changedAt = Duration.ZERO;
  }

  private final Map<String, Tally> ports = new HashMap<>();

  /**
   * The flaps since the last snapshot.
   *
   * @param counts false while they are a boot's, a repair's or a person's doing
   */
  public List<Event> update(Snapshot snapshot, boolean counts) {
    var counters = new HashMap<String, Double>();
    snapshot
        .find(PortCounters.class)
        .ifPresent(all ->
            all.ports()
                .forEach(port ->
                    Optional.ofNullable(port.totals().get(PortCounter.LINK_DOWNED))
                        .ifPresent(total -> counters.put(port.name(), total))));
    var flaps = new ArrayList<Event>();
    for (RdmaPort port : snapshot.find(RdmaPorts.class).map(RdmaPorts::serving).orElse(List.of())) {
      long fresh =
          update(
              ports.computeIfAbsent(port.identity(), _ -> new Tally()),
              port,
              counters.get(port.name()),
              snapshot.sinceBoot());
      if (fresh > 0 && counts) {
        flaps.add(new Event.Flapped(port.name(), (int) Math.min(fresh, MAX_AT_ONCE)));
      }
    }
    return flaps;
  }

  /** After a repair of ours, what the counters show next is where they start. */
  public void forget() {
    ports.values().forEach(tally -> tally.counter = null);
  }

  /**
   * A port that only loses its subnet manager keeps its link, and a spare's link is not counted.
   */
  private static long update(Tally tally, RdmaPort port, @Nullable Double counter, Duration now) {
    if (now.minus(tally.changedAt).compareTo(RECONCILED_AFTER) > 0) {
      tally.byPoll = 0;
      tally.byCounter = 0;
      tally.told = 0;
    }
    long before = tally.byPoll + tally.byCounter;
    if (port.state() != null) {
      boolean fell = tally.up && port.state() == PortState.DOWN;
      tally.byPoll += fell ? 1 : 0;
      // Someone took the interface down. As if told, so that the counter's rise is not told either.
      tally.told +=
          fell && Boolean.FALSE.equals(port.interfaceUp()) && tally.told < tally.byPoll ? 1 : 0;
      tally.up = port.state() != PortState.DOWN;
    }
    if (counter != null) {
      tally.byCounter += tally.counter == null ? 0 : (long) Math.max(0, counter - tally.counter);
      tally.counter = counter;
    }
    tally.changedAt = tally.byPoll + tally.byCounter == before ? tally.changedAt : now;
    long fresh = Math.max(tally.byPoll, tally.byCounter) - tally.told;
    tally.told += fresh;
    tally.hasBeenActive |= port.isActive();
    return tally.hasBeenActive ? fresh : 0;
  }
}
