package io.rackmedic.collector.rollout;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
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
    Canaries canaries = Canaries.of(members, now);
    if (state != Rollout.State.RUNNING) {
      boolean cancelled = state == Rollout.State.CANCELLED;
      var orders = new TreeMap<>(withdraw(members.draining(), "it is " + state.word()));
      if (!cancelled) {
        orders.putAll(canaries.relapses());
      }
      return new Decision(
          state,
          rollout.note(),
          orders,
          cancelled && members.underWay().isEmpty() ? Outlook.OVER : Outlook.GOES_ON);
    }
    RolloutRules rules = members.rules();
    int allowed = canaries.haveProvenIt() ? rules.allowedFailures() : 0;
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
    Map<String, RolloutOrder> relapses = canaries.relapses();
    if (!relapses.isEmpty()) {
      return running("a canary has not stayed well", relapses);
    }
    List<NodeState> stuck = members.stuck();
    if (failed.size() + stuck.size() > allowed) {
      String why = Members.names(stuck) + " needs a person; see 'rackmedic explain'";
      return running(why, withdraw(members.draining(), why));
    }
    if (canaries.until().isPresent()) {
      Instant until = canaries.until().get().truncatedTo(ChronoUnit.SECONDS);
      return running("the canaries must stay well until " + until, Map.of());
    }
    if (members.left().isEmpty() && members.underWay().isEmpty()) {
      return new Decision(state, "", Map.of(), Outlook.OVER);
    }
    if (!canaries.unseen().isEmpty()) {
      String names = Members.names(canaries.unseen());
      return running("the canary " + names + " is silent or out of service", Map.of());
    }
    int atOnce =
        canaries.missing() == 0 ? rules.atOnce() : Math.min(rules.atOnce(), canaries.missing());
    return hindrance(members, room, now)
        .orElseGet(() -> begin(rollout.author(), members, room, atOnce));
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
