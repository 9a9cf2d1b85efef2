package io.rackmedic.app.simulation;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A scheduler in memory. The contract test checks that it behaves as the real ones do. */
public final class FakeScheduler implements Scheduler {
  /** One node, as its administrator could change it. */
  public static final class Entry {
    public String reason;
    public boolean responds = true;
    public final List<Job> jobs = new ArrayList<>();

    boolean isOurs() {
      return reason != null && reason.startsWith(PREFIX);
    }

    boolean isForeign() {
      return reason != null && !isOurs();
    }
  }

  public final Map<String, Entry> nodes = new TreeMap<>();

  private Optional<Entry> find(String node) {
    return Optional.ofNullable(nodes.get(node));
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) {
    var all = new TreeMap<String, SchedulerStatus>();
    for (String node : nodes.keySet()) {
      all.put(node, look(node));
    }
    return all;
  }

  @Override
  public SchedulerStatus look(String node) {
    return find(node)
        .map(entry ->
            SchedulerStatus.of(
                entry.isOurs(),
                entry.isForeign()
                    ? new ForeignClaim(
                        ForeignClaim.Owner.PERSON, ForeignClaim.Kind.DRAIN, true, entry.reason)
                    : null,
                entry.responds,
                entry.jobs.isEmpty(),
                List.copyOf(entry.jobs),
                SchedulerStatus.Power.ON,
                SchedulerStatus.Operands.NONE,
                null))
        .orElse(SchedulerStatus.ABSENT);
  }

  @Override
  public void drain(String node, String reason) {
    find(node)
        .filter(entry -> !entry.isForeign())
        .ifPresent(entry -> entry.reason = PREFIX + reason);
  }

  @Override
  public void release(String node) {
    find(node).filter(Entry::isOurs).ifPresent(entry -> entry.reason = null);
  }
}
