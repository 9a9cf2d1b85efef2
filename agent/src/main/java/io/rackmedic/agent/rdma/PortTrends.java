package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Rises;
import io.rackmedic.agent.sense.Threshold;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Follows port counters from one reading to the next. */
final class PortTrends {
  static final Duration FLAP_WINDOW = Duration.ofMinutes(10);

  private final Rises errors = new Rises(Threshold.WINDOW);
  private final Map<String, Set<PortCounter>> rising = new HashMap<>();
  private final Rises flaps = new Rises(FLAP_WINDOW);
  private final Map<String, Double> downedWhenLastActive = new HashMap<>();

  /**
   * Whether a counter that was rising is now absent, so that its finding can be neither kept nor
   * cleared.
   */
  synchronized boolean hasLostSight(String port, Map<PortCounter, Double> totals) {
    return !totals.keySet().containsAll(rising.getOrDefault(port, Set.of()));
  }

  /**
   * The rise of each error counter in the last hour, and of {@code link_downed} in the flap window.
   */
  synchronized Map<PortCounter, Long> update(
      String port,
      Map<PortCounter, Double> totals,
      boolean active,
      Duration now,
      boolean settling) {
    Double downed = totals.getOrDefault(PortCounter.LINK_DOWNED, 0.0);
    // A link makes errors as it goes down and trains again, which say nothing about it while it is
    // up.
    Double before =
        active ? downedWhenLastActive.put(port, downed) : downedWhenLastActive.remove(port);
    boolean steady = active && downed.equals(before) && !settling;
    var recent = new EnumMap<PortCounter, Long>(PortCounter.class);
    totals.forEach((counter, total) -> {
      if (counter == PortCounter.LINK_DOWNED) {
        recent.put(counter, flaps.update(port, total, now, !settling));
      } else if (counter.threshold().isPresent()) {
        recent.put(counter, errors.update(port + counter, total, now, steady));
      }
    });
    Set<PortCounter> watched = rising.computeIfAbsent(port, _ -> EnumSet.noneOf(PortCounter.class));
    watched.removeAll(recent.keySet());
    recent.entrySet().stream()
        .filter(rise -> rise.getValue() > 0)
        .forEach(rise -> watched.add(rise.getKey()));
    return recent;
  }
}
