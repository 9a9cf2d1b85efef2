package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.rdma.Ipoib;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the agent out of the way of a person who is working on the node. */
public final class InterventionGuard {
  private static final String INTERFACE = "interface ";

  private final StateFile state;
  private final Supplier<Optional<Hold>> hold;
  private final Duration period;

  public InterventionGuard(StateFile state, Supplier<Optional<Hold>> hold, Duration period) {
    this.state = state;
    this.hold = hold;
    this.period = period;
  }

  /**
   * Notes what was there earlier in this boot and is not now, even if we were not running
   * meanwhile.
   */
  public void watch(Snapshot snapshot) {
    AgentState.ThisBoot boot = state.get().boot();
    // What cannot be read is taken to be as it was.
    Stream<String> modules =
        snapshot
            .find(Modules.class)
            .map(found -> found.watched().stream())
            .orElseGet(() -> boot.running().stream().filter(name -> !name.startsWith(INTERFACE)));
    Stream<String> interfaces =
        snapshot
            .find(Ipoib.class)
            .map(found ->
                found.interfaces().stream()
                    .filter(Ipoib.Interface::up)
                    .map(up -> INTERFACE + up.name()))
            .orElseGet(() -> boot.running().stream().filter(name -> name.startsWith(INTERFACE)));
    Set<String> running =
        Stream.concat(modules, interfaces).collect(Collectors.toUnmodifiableSet());
    // An interface that has vanished may have gone into a container, which is no one's
    // intervention.
    Set<String> present =
        snapshot.find(Ipoib.class).stream()
            .flatMap(found -> found.interfaces().stream())
            .map(each -> INTERFACE + each.name())
            .collect(Collectors.toSet());
    AgentState.Intervention intervention =
        boot.running().stream()
            .filter(name ->
                !running.contains(name) && (!name.startsWith(INTERFACE) || present.contains(name)))
            .sorted()
            .findFirst()
            .map(name ->
                new AgentState.Intervention(
                    (name.startsWith(INTERFACE) ? "took down " : "unloaded ") + name,
                    snapshot.sinceBoot().toMillis()))
            .orElse(boot.intervention());
    state.remember(state.get().withBoot(boot.seeing(running, intervention)));
  }

  /** For when the person at work has said that they are done. */
  public void end() {
    state.remember(
        state.get().withBoot(state.get().boot().seeing(state.get().boot().running(), null)));
  }

  /** After a repair of ours: what it has left unloaded is no one's intervention. */
  public void resetSeen() {
    state.remember(
        state
            .get()
            .withBoot(state.get().boot().seeing(Set.of(), state.get().boot().intervention())));
  }

  Optional<String> hold() {
    return hold.get().map(InterventionGuard::describe);
  }

  static String describe(String intervention, Duration period) {
    return "someone " + intervention + " less than " + Durations.format(period) + " ago";
  }

  /** Why nothing may be repaired now. */
  public Optional<String> reason(Duration sinceBoot) {
    return hold()
        .or(() ->
            Optional.ofNullable(state.get().boot().intervention())
                .filter(intervention ->
                    sinceBoot.minusMillis(intervention.atUptimeMillis()).compareTo(period) < 0)
                .map(intervention -> describe(intervention.what(), period)));
  }

  public static String describe(Hold hold) {
    return "the node is on hold by " + hold.author() + ": " + hold.reason();
  }
}
