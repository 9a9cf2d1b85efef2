package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.rdma.Ipoib;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the agent out of the way of a person who is working on the node. */
public final class InterventionGuard {
  /** A module or an IPoIB interface that someone may take away. */
  private record Watched(Kind kind, String name) {
    private static final String INTERFACE_PREFIX = "interface ";

    enum Kind {
      MODULE,
      INTERFACE
    }

    static Watched fromStored(String stored) {
      return stored.startsWith(INTERFACE_PREFIX)
          ? new Watched(Kind.INTERFACE, stored.substring(INTERFACE_PREFIX.length()))
          : new Watched(Kind.MODULE, stored);
    }

    /** As it is written in the state file. */
    String stored() {
      return kind == Kind.INTERFACE ? INTERFACE_PREFIX + name : name;
    }

    String describeRemoval() {
      return (kind == Kind.INTERFACE ? "took down interface " : "unloaded ") + name;
    }
  }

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
    List<Watched> before = boot.running().stream().sorted().map(Watched::fromStored).toList();
    Set<Watched> running = running(snapshot, before);
    AgentState.Intervention intervention =
        before.stream()
            .filter(watched -> !running.contains(watched) && !hasVanished(watched, snapshot))
            .findFirst()
            .map(watched ->
                new AgentState.Intervention(
                    watched.describeRemoval(), snapshot.sinceBoot().toMillis()))
            .orElse(boot.intervention());
    Set<String> stored =
        running.stream().map(Watched::stored).collect(Collectors.toUnmodifiableSet());
    state.remember(state.get().withBoot(boot.seeing(stored, intervention)));
  }

  /** What cannot be read is taken to be as it was. */
  private static Set<Watched> running(Snapshot snapshot, List<Watched> before) {
    Stream<Watched> modules =
        snapshot
            .find(Modules.class)
            .map(found ->
                found.watched().stream().map(name -> new Watched(Watched.Kind.MODULE, name)))
            .orElseGet(
                () -> before.stream().filter(watched -> watched.kind() == Watched.Kind.MODULE));
    Stream<Watched> interfaces =
        snapshot
            .find(Ipoib.class)
            .map(found ->
                found.interfaces().stream()
                    .filter(Ipoib.Interface::up)
                    .map(up -> new Watched(Watched.Kind.INTERFACE, up.name())))
            .orElseGet(
                () -> before.stream().filter(watched -> watched.kind() == Watched.Kind.INTERFACE));
    return Stream.concat(modules, interfaces).collect(Collectors.toSet());
  }

  /** An interface that is gone may have moved into a container, which is no one's intervention. */
  private static boolean hasVanished(Watched watched, Snapshot snapshot) {
    return watched.kind() == Watched.Kind.INTERFACE
        && snapshot.find(Ipoib.class).stream()
            .flatMap(found -> found.interfaces().stream())
            .noneMatch(each -> each.name().equals(watched.name()));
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
    return hold.author() + " has put the node on hold: " + hold.reason();
  }
}
