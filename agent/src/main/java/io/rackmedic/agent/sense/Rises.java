package io.rackmedic.agent.sense;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * How far counters have risen lately. A total says nothing: only a rise is evidence, and it ages.
 */
public final class Rises {
  private static final int BUCKETS = 60;

  private record Rise(Duration at, double amount) {}

  private static final class Counter {
    final Deque<Rise> rises = new ArrayDeque<>();
    double total;
    Duration seenAt = Duration.ZERO;
  }

  private final Duration window;
  private final Map<String, Counter> counters = new HashMap<>();

  public Rises(Duration window) {
    this.window = window;
  }

  /**
   * Takes a counter's total and returns its rise within the window. A fall is a reset.
   *
   * @param counts false to let the rise since the last reading pass, as after a link has trained
   */
  public long update(String name, double total, Duration now, boolean counts) {
    Counter counter = counters.get(name);
    if (counter == null) {
      counters.values().removeIf(old -> now.minus(old.seenAt).compareTo(window) > 0);
      counter = new Counter();
      counters.put(name, counter);
    } else if (counts && total > counter.total) {
      Rise last = counter.rises.peekLast();
      boolean sameBucket =
          last != null && now.minus(last.at()).compareTo(window.dividedBy(BUCKETS)) < 0;
      Rise earlier = sameBucket ? counter.rises.removeLast() : new Rise(now, 0);
      counter.rises.add(new Rise(earlier.at(), earlier.amount() + total - counter.total));
    }
    counter.total = total;
    counter.seenAt = now;
    counter.rises.removeIf(rise -> now.minus(rise.at()).compareTo(window) >= 0);
    return (long) counter.rises.stream().mapToDouble(Rise::amount).sum();
  }
}
