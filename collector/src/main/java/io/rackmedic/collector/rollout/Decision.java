package io.rackmedic.collector.rollout;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.Rollout;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a rollout does next. It is a pure function of its nodes, the room and the time.
 *
 * @param note why no further node begins, or how it has ended
 */
record Decision(
    Rollout.State state, String note, Map<String, RolloutOrder> orders, Outlook outlook) {
  /** Whether anything is left to do. */
  enum Outlook {
    GOES_ON,
    /** Only nodes that cannot begin are left, and some of them may yet be able to. */
    STALLED,
    OVER
  }

  static Decision of(Rollout.Summary rollout, Members members, Room room, Instant now) {
    Rollout.State state = rollout.state();
    if (state != Rollout.State.RUNNING) {
      boolean over = state == Rollout.State.CANCELLED && members.underWay().isEmpty();
      return new Decision(
          state,
          rollout.note(),
          withdraw(members.draining(), "it is " + state.word()),
          over ? Outlook.OVER : Outlook.GOES_ON);
    }
    RolloutRules rules = members.rules();
    List<NodeState> done = members.done();
    boolean provenByCanaries = done.size() >= rules.canaries();
    Optional<Instant> watchedUntil = canariesWatchedUntil(done, rules).filter(now::isBefore);
    int allowed = provenByCanaries && watchedUntil.isEmpty() ? rules.allowedFailures() : 0;
    List<NodeState> failed = members.failed();
    if (failed.size() > allowed) {
      String why =
          "%s failed: %s".formatted(Members.names(failed), Members.failureOf(failed.getLast()));
      return new Decision(
          Rollout.State.HALTED,
          why,
          withdraw(members.draining(), "it has halted"),
          Outlook.GOES_ON);
    }
    if (!provenByCanaries || watchedUntil.isPresent()) {
      Map<String, RolloutOrder> relapses = relapses(done);
      if (!relapses.isEmpty()) {
        return running("a canary has not stayed well", relapses);
      }
    }
    List<NodeState> stuck = members.stuck();
    if (failed.size() + stuck.size() > allowed) {
      String why = Members.names(stuck) + " needs a person; see 'rackmedic explain'";
      return running(why, withdraw(members.draining(), why));
    }
    if (members.left().isEmpty() && members.underWay().isEmpty()) {
      return new Decision(state, "", Map.of(), Outlook.OVER);
    }
    if (watchedUntil.isPresent()) {
      return running(
          "the canaries must stay well until " + watchedUntil.get().truncatedTo(ChronoUnit.SECONDS),
          Map.of());
    }
    int atOnce =
        provenByCanaries
            ? rules.atOnce()
            : Math.min(rules.atOnce(), rules.canaries() - done.size());
    return hindrance(members, room, now)
        .orElseGet(() -> begin(rollout.author(), members, room, atOnce));
  }

  private static Optional<Instant> canariesWatchedUntil(List<NodeState> done, RolloutRules rules) {
    return done.size() < rules.canaries() || rules.canaries() == 0
        ? Optional.empty()
        : Optional.of(Members.since(done.get(rules.canaries() - 1)).plus(rules.canaryFor()));
  }

  private static Map<String, RolloutOrder> relapses(List<NodeState> canaries) {
    var orders = new TreeMap<String, RolloutOrder>();
    for (NodeState node : canaries) {
      TreatmentState treatment = node.treatment();
      if (treatment != null && treatment.drains() && !treatment.evidence().isEmpty()) {
        orders.put(
            node.name(), new RolloutOrder.Fail("back in service, it had " + treatment.reason()));
      }
    }
    return orders;
  }

  private static Optional<Decision> hindrance(Members members, Room room, Instant now) {
    Window window = members.rules().window();
    if (window != null && !window.isOpen(now)) {
      ZonedDateTime opening = window.nextOpening(now);
      String why =
          "the window opens on %s at %s, %s"
              .formatted(opening.toLocalDate(), opening.toLocalTime(), window.zone());
      return Optional.of(running(why, withdraw(members.draining(), "its window has closed")));
    }
    if (room.repairWaits()) {
      // One at a time, and the one that would have waited longest for its jobs.
      boolean makingWay =
          members.underWay().stream().anyMatch(node -> node.upgradeUnderWay().isEmpty());
      List<NodeState> last =
          members.draining().stream().filter(_ -> !makingWay).max(Obstacle.SOONEST_FREE).stream()
              .toList();
      return Optional.of(running(room.whyFull(), withdraw(last, "a repair needs its place")));
    }
    return Optional.ofNullable(room.pause()).map(why -> running(why, Map.of()));
  }

  private static Decision begin(String author, Members members, Room room, int atOnce) {
    int underWay = members.underWay().size();
    if (underWay >= atOnce || members.left().isEmpty()) {
      return running("", Map.of());
    }
    List<NodeState> ready = members.ready();
    if (ready.isEmpty()) {
      List<NodeState> left = members.left();
      boolean hopeless =
          left.stream()
              .flatMap(node -> members.obstacle(node).stream())
              .allMatch(Obstacle::needsPerson);
      return new Decision(
          Rollout.State.RUNNING,
          Members.names(left) + " cannot begin now",
          Map.of(),
          underWay > 0 ? Outlook.GOES_ON : hopeless ? Outlook.OVER : Outlook.STALLED);
    }
    if (room.free() <= 0) {
      return running(room.whyFull(), Map.of());
    }
    var order = new RolloutOrder.Begin(author, members.rules().steps(), members.rules().profile());
    return running(
        "", each(ready.stream().limit(Math.min(atOnce - underWay, room.free())).toList(), order));
  }

  private static Decision running(String note, Map<String, RolloutOrder> orders) {
    return new Decision(Rollout.State.RUNNING, note, orders, Outlook.GOES_ON);
  }

  private static Map<String, RolloutOrder> withdraw(List<NodeState> nodes, String why) {
    return each(nodes, new RolloutOrder.Withdraw(why));
  }

  private static Map<String, RolloutOrder> each(List<NodeState> nodes, RolloutOrder order) {
    var orders = new TreeMap<String, RolloutOrder>();
    nodes.forEach(node -> orders.put(node.name(), order));
    return orders;
  }
}
