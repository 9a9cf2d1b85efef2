package io.rackmedic.collector.testing;

import io.rackmedic.collector.recording.FleetSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * For how long each node's treatments have borrowed other nodes today. A borrowed node takes no
 * job, so one that keeps asking for tests must not be able to keep them from work.
 */
final class PartnerBudget {
  static final Duration A_DAY = Duration.ofHours(2);

  private final Map<String, Duration> used = new HashMap<>();
  private Instant day = Instant.EPOCH;

  FleetSnapshot.Loans snapshot() {
    return new FleetSnapshot.Loans(
        day,
        used.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, loan -> loan.getValue().toMillis())));
  }

  void restore(FleetSnapshot.Loans loans) {
    day = loans.day();
    loans.millis().forEach((node, millis) -> used.put(node, Duration.ofMillis(millis)));
  }

  boolean mayBorrow(String node, Instant now) {
    if (!now.truncatedTo(ChronoUnit.DAYS).equals(day)) {
      day = now.truncatedTo(ChronoUnit.DAYS);
      used.clear();
    }
    return used.getOrDefault(node, Duration.ZERO).compareTo(A_DAY) < 0;
  }

  /**
   * A loan is charged in full when it begins, and what it did not use is given back, though not to
   * the next day.
   */
  void charge(String node, Duration time) {
    Duration total = used.getOrDefault(node, Duration.ZERO).plus(time);
    used.put(node, total.isNegative() ? Duration.ZERO : total);
  }
}
