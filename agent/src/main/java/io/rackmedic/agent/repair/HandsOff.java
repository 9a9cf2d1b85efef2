package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Keeps the agent out of the way of a person who is working on the node. */
public final class HandsOff {
  private final StateFile state;
  private final Clock clock;
  private final Duration period;

  public HandsOff(StateFile state, Clock clock, Duration period) {
    this.state = state;
    this.clock = clock;
    this.period = period;
  }

  /**
   * Notes a module that was there earlier in this boot and is not now, even if we were not running.
   */
  public void watch(Snapshot snapshot) {
    snapshot
        .find(Modules.class)
        .ifPresent(modules -> {
          AgentState.ThisBoot boot = state.get().boot();
          Set<String> running = modules.watched();
          AgentState.Intervention intervention =
              boot.running().stream()
                  .filter(name -> !running.contains(name))
                  .sorted()
                  .findFirst()
                  .map(name ->
                      new AgentState.Intervention(
                          "unloaded " + name, snapshot.sinceBoot().toMillis()))
                  .orElse(boot.intervention());
          state.remember(
              state.get().withBoot(new AgentState.ThisBoot(boot.id(), running, intervention)));
        });
  }

  /** Why nothing may be repaired now. */
  public Optional<String> reason(Duration sinceBoot) {
    return state
        .get()
        .holdAt(clock.now())
        .map(HandsOff::describe)
        .or(() ->
            Optional.ofNullable(state.get().boot().intervention())
                .filter(intervention ->
                    sinceBoot.minusMillis(intervention.atUptimeMillis()).compareTo(period) < 0)
                .map(intervention ->
                    "someone "
                        + intervention.what()
                        + " less than "
                        + Durations.format(period)
                        + " ago"));
  }

  public static String describe(Hold hold) {
    return "the node is on hold by " + hold.author() + ": " + hold.reason();
  }
}
