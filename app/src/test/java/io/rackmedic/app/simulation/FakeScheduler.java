package io.rackmedic.app.simulation;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.Standing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** A scheduler in memory. The contract test holds it to what the real ones do. */
public final class FakeScheduler implements Scheduler {
  /** One node, as its administrator could change it. */
  public static final class Entry {
    public String reason;
    public boolean responds = true;
    public final List<Job> jobs = new ArrayList<>();
    Standing.Operands operands = Standing.Operands.NONE;

    boolean isOurs() {
      return reason != null && reason.startsWith(PREFIX);
    }

    boolean isForeign() {
      return reason != null && !isOurs();
    }
  }

  public final Map<String, Entry> nodes = new TreeMap<>();
  public boolean reachable = true;

  /** Runs after each change, and may throw as if the answer had been lost. */
  Callable<?> afterChange = () -> null;

  Consumer<String> onRelease = _ -> {};

  private Optional<Entry> reach(String node) throws IOException {
    if (!reachable) {
      throw new IOException("connection refused");
    }
    return Optional.ofNullable(nodes.get(node));
  }

  private void changed() throws IOException {
    try {
      afterChange.call();
    } catch (Exception e) {
      throw new IOException("the answer was lost", e);
    }
  }

  @Override
  public Map<String, Standing> lookAtAll(Set<String> closely) throws IOException {
    var all = new TreeMap<String, Standing>();
    for (String node : nodes.keySet()) {
      all.put(node, look(node));
    }
    return all;
  }

  @Override
  public Standing look(String node) throws IOException {
    return reach(node)
        .map(entry ->
            Standing.of(
                entry.isOurs(),
                entry.isForeign()
                    ? new ForeignClaim(
                        ForeignClaim.Owner.PERSON, ForeignClaim.Kind.DRAIN, true, entry.reason)
                    : null,
                entry.responds,
                entry.jobs.isEmpty(),
                List.copyOf(entry.jobs),
                Standing.Power.ON,
                entry.operands,
                null))
        .orElse(Standing.ABSENT);
  }

  @Override
  public void drain(String node, String reason) throws IOException {
    reach(node)
        .filter(entry -> !entry.isForeign())
        .ifPresent(entry -> entry.reason = PREFIX + reason);
    changed();
  }

  @Override
  public void release(String node) throws IOException {
    reach(node)
        .filter(Entry::isOurs)
        .ifPresent(entry -> {
          onRelease.accept(node);
          entry.reason = null;
        });
    changed();
  }

  @Override
  public void pauseOperands(String node, boolean paused) throws IOException {
    reach(node)
        .ifPresent(entry ->
            entry.operands =
                !paused
                    ? Standing.Operands.RUNNING
                    : entry.operands == Standing.Operands.RUNNING
                        ? Standing.Operands.PAUSING
                        : Standing.Operands.PAUSED);
    changed();
  }
}
