package io.rackmedic.agent.sense;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * How far counters have risen lately. A total says nothing: only a rise is evidence, and it ages.
 * Any thread may call.
 */
public final class CounterRises {
  /** The window of a counter whose rises never age. */
  public static final Duration THIS_BOOT = Duration.ofDays(3650);

  private static final int BUCKETS = 60;
  private static final int MAX_DEVICES = 256;

  /**
   * One counter of a device.
   *
   * @param kind the finding that its rise leads to
   * @param name stored, so it stays the same from release to release
   */
  public record Counter(FindingKind kind, String name, Duration window) {
    public Counter(FindingKind kind, String name) {
      this(kind, name, Threshold.WINDOW);
    }
  }

  /** By how much a counter rose, at a moment in the node's time since boot. */
  public record Rise(String counter, String kind, long atMillis, double amount) {}

  /** A device's counters as they were last read, and their recent rises, oldest first. */
  public record Device(long readAtMillis, Map<String, Double> totals, List<Rise> rises) {
    boolean hasSameCounts(Device other) {
      return totals.equals(other.totals) && rises.equals(other.rises);
    }
  }

  private final Map<String, Device> devices;

  /** Goes on from what {@link #devices} gave earlier in this boot. */
  public CounterRises(Map<String, Device> earlier) {
    devices = new HashMap<>(earlier);
  }

  public synchronized Map<String, Device> devices() {
    return new TreeMap<>(devices);
  }

  /** Whether anything but the time of reading differs from what {@link #devices} gave earlier. */
  public synchronized boolean differFrom(Map<String, Device> earlier) {
    return !devices.keySet().equals(earlier.keySet())
        || earlier.entrySet().stream()
            .anyMatch(entry -> !entry.getValue().hasSameCounts(device(entry.getKey())));
  }

  /**
   * Takes a device's totals. A fall is a reset.
   *
   * @param counts false to let a counter's rise since the last reading pass, as after a link has
   *     trained
   */
  public synchronized void update(
      String name, Map<Counter, Double> totals, Predicate<Counter> counts, Duration now) {
    Device before = device(name);
    var latest = new HashMap<>(before.totals());
    var rises = new ArrayList<>(before.rises());
    totals.forEach((counter, total) -> {
      Double earlier = latest.put(counter.name(), total);
      if (earlier != null && total > earlier && counts.test(counter)) {
        // Of what came during a long gap, only a share can be laid to the last window.
        double share =
            (double) counter.window().toMillis()
                / Math.max(counter.window().toMillis(), now.toMillis() - before.readAtMillis());
        add(rises, counter, Math.ceil((total - earlier) * share), now);
      }
    });
    rises.removeIf(rise ->
        !isWithin(rise, Threshold.WINDOW, now)
            && totals.keySet().stream()
                .noneMatch(
                    its -> its.name().equals(rise.counter()) && isWithin(rise, its.window(), now)));
    devices.put(name, new Device(now.toMillis(), Map.copyOf(latest), List.copyOf(rises)));
    if (devices.size() > MAX_DEVICES) {
      devices.keySet().stream()
          .min(Comparator.comparingLong(each -> device(each).readAtMillis()))
          .ifPresent(devices::remove);
    }
  }

  private static void add(List<Rise> rises, Counter counter, double amount, Duration now) {
    Optional<Rise> sameBucket =
        rises.stream()
            .filter(rise -> rise.counter().equals(counter.name()))
            .filter(rise -> isWithin(rise, counter.window().dividedBy(BUCKETS), now))
            .findFirst();
    sameBucket.ifPresent(rises::remove);
    rises.add(
        new Rise(
            counter.name(),
            counter.kind().word(),
            sameBucket.map(Rise::atMillis).orElse(now.toMillis()),
            sameBucket.map(Rise::amount).orElse(0.0) + amount));
  }

  /** How far the counter has risen within its window. */
  public synchronized long recent(String name, Counter counter, Duration now) {
    return (long)
        device(name).rises().stream()
            .filter(rise -> rise.counter().equals(counter.name()))
            .filter(rise -> isWithin(rise, counter.window(), now))
            .mapToDouble(Rise::amount)
            .sum();
  }

  public synchronized Optional<Double> lastTotal(String name, Counter counter) {
    return Optional.ofNullable(device(name).totals().get(counter.name()));
  }

  /** The devices that have this counter, in order. */
  public synchronized Set<String> having(Counter counter) {
    var names = new TreeSet<>(devices.keySet());
    names.removeIf(name -> lastTotal(name, counter).isEmpty());
    return names;
  }

  /** These devices have been reset. Their counters start from what is read next. */
  public synchronized void reset(Predicate<String> names) {
    devices.keySet().removeIf(names);
  }

  /** Drops the rises behind these faults. Later ones count as ever. */
  public synchronized void forget(Predicate<Finding.Key> faults) {
    devices.replaceAll((name, device) ->
        new Device(
            device.readAtMillis(),
            device.totals(),
            device.rises().stream()
                .filter(rise -> !faults.test(new Finding.Key(rise.kind(), name, null)))
                .toList()));
  }

  private Device device(String name) {
    return devices.getOrDefault(name, new Device(0, Map.of(), List.of()));
  }

  private static boolean isWithin(Rise rise, Duration window, Duration now) {
    return now.toMillis() - rise.atMillis() < window.toMillis();
  }
}
