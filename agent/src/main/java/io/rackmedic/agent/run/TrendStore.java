package io.rackmedic.agent.run;

import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.store.AgentState;
import java.time.Duration;

/**
 * Says when the counters' rises and the GPUs' trends go into the agent's state. Saving rises late
 * loses none, since the next run counts from the stored totals. Runs on the agent's loop.
 */
final class TrendStore {
  private static final Duration WHILE_RISING = Duration.ofMinutes(1);

  /** So that the next run knows about how long the counters went unread. */
  private static final Duration WHILE_STILL = Duration.ofMinutes(30);

  private final CounterRises rises;
  private final GpuTrends gpus;
  private Duration savedAt = Duration.ZERO;

  TrendStore(CounterRises rises, GpuTrends gpus) {
    this.rises = rises;
    this.gpus = gpus;
  }

  /**
   * The state with whatever is due.
   *
   * @param urgent whether something has happened that must not be undone by a restart
   */
  AgentState addTo(AgentState state, Duration uptime, boolean urgent) {
    Duration waited = uptime.minus(savedAt).abs();
    boolean due =
        waited.compareTo(WHILE_STILL) >= 0
            || (rises.differFrom(state.boot().risesOrEmpty())
                && (urgent
                    || waited.compareTo(WHILE_RISING) >= 0
                    || !rises.devices().keySet().equals(state.boot().risesOrEmpty().keySet())));
    savedAt = due ? uptime : savedAt;
    return (due ? state.withBoot(state.boot().withRises(rises.devices())) : state)
        .withGpus(gpus.saved());
  }
}
