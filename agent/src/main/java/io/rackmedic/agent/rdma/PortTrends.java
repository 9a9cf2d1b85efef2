package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Follows port counters from one reading to the next. */
final class PortTrends {
  static final Duration FLAP_WINDOW = Duration.ofMinutes(10);

  /** Stands still for as long as the port stays up. It is only compared, and never counted. */
  private static final CounterRises.Counter DOWNED_WHILE_ACTIVE =
      new CounterRises.Counter(FindingKind.PORT_FLAPPED, "DOWNED_WHILE_ACTIVE");

  private static final double NOT_ACTIVE = -1;

  private final CounterRises rises;
  private final Map<String, Set<PortCounter>> rising = new HashMap<>();

  PortTrends(CounterRises rises) {
    this.rises = rises;
  }

  /**
   * Whether a counter that was rising is now absent, so that its finding can be neither kept nor
   * cleared.
   */
  synchronized boolean hasUnreadableCounter(String port, Map<PortCounter, Double> totals) {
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
    boolean steady =
        active && rises.lastTotal(port, DOWNED_WHILE_ACTIVE).equals(Optional.of(downed));
    var followed = new EnumMap<PortCounter, CounterRises.Counter>(PortCounter.class);
    var latest = new HashMap<>(Map.of(DOWNED_WHILE_ACTIVE, active ? downed : NOT_ACTIVE));
    totals.forEach((counter, total) ->
        follow(counter)
            .ifPresent(each -> {
              followed.put(counter, each);
              latest.put(each, total);
            }));
    rises.update(
        port,
        latest,
        counter ->
            !settling
                && !counter.equals(DOWNED_WHILE_ACTIVE)
                && (steady || counter.kind() == FindingKind.PORT_FLAPPED),
        now);
    var recent = new EnumMap<PortCounter, Long>(PortCounter.class);
    followed.forEach((counter, each) -> recent.put(counter, rises.recent(port, each, now)));
    Set<PortCounter> watched = rising.computeIfAbsent(port, _ -> EnumSet.noneOf(PortCounter.class));
    watched.removeAll(recent.keySet());
    recent.entrySet().stream()
        .filter(rise -> rise.getValue() > 0)
        .forEach(rise -> watched.add(rise.getKey()));
    return recent;
  }

  private static Optional<CounterRises.Counter> follow(PortCounter counter) {
    return counter == PortCounter.LINK_DOWNED
        ? Optional.of(
            new CounterRises.Counter(FindingKind.PORT_FLAPPED, counter.name(), FLAP_WINDOW))
        : counter
            .threshold()
            .map(_ -> new CounterRises.Counter(FindingKind.PORT_ERRORS, counter.name()));
  }
}
