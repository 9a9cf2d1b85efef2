package io.rackmedic.collector.replay;

import io.rackmedic.collector.fleet.FleetEngine;
import io.rackmedic.collector.fleet.NodeViews;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Holds the replay's decisions against the recorded ones, moment by moment. Once they differ on a
 * node, its later inputs answer what was really done, so it is not followed until that trouble is
 * over.
 */
final class Comparison {
  /**
   * A drain that never happened has no end on record. It takes a place within the limit this long.
   */
  private static final Duration ASSUMED_DRAIN = Duration.ofHours(1);

  /** One node's decisions at the present moment. */
  private record Pending(List<Decision> did, List<Decision> would) {
    /** In whatever order. */
    boolean agree() {
      var unmatched = new ArrayList<>(would);
      did.forEach(decision ->
          unmatched.stream().filter(decision::isSameAs).findFirst().ifPresent(unmatched::remove));
      return did.size() == would.size() && unmatched.isEmpty();
    }
  }

  /**
   * A node that is not followed.
   *
   * @param faults all of these must be gone before it is followed again
   * @param assumedOutUntil how long it counts as out of service, whatever really happened
   */
  private record Unfollowed(Set<Finding.Key> faults, Instant assumedOutUntil) {}

  private record Expiry(Instant at, String node) {}

  private final ReportBuilder report;
  private final Map<String, Pending> pending = new TreeMap<>();
  private final Map<String, Unfollowed> unfollowed = new HashMap<>();
  private final Set<String> reallyDrained = new HashSet<>();
  private final Deque<Expiry> expiries = new ArrayDeque<>();

  Comparison(ReportBuilder report) {
    this.report = report;
  }

  boolean isFollowed(String node) {
    return !unfollowed.containsKey(node);
  }

  /** The engine has been loaded from a snapshot, so each node is as it really was. */
  void startFrom(FleetEngine engine, Instant now) {
    reallyDrained.clear();
    for (NodeState node : List.copyOf(engine.all())) {
      String name = node.name();
      engine
          .view(name)
          .ifPresent(view -> {
            if (view.careOrNone().isOutOfService()) {
              reallyDrained.add(name);
            }
            if (!isFollowed(name)
                && (report.isLeftOut(name) || (Decision.isAtRest(view) && isOver(view)))) {
              followAgain(engine, name, now);
            }
            if (view.careOrNone().testedFor() != null) {
              leaveOut(engine, name, now, "the node was in a test when the snapshot was taken");
            }
            countTowardsLimit(engine, name, now);
          });
    }
  }

  void did(FleetEngine engine, Decision decision, Instant now) {
    String node = decision.node();
    report.did(decision, now);
    if (decision.act() == Decision.Act.DRAIN) {
      reallyDrained.add(node);
    } else if (decision.act() == Decision.Act.RETURN) {
      reallyDrained.remove(node);
    }
    if (isFollowed(node)) {
      pendingOf(node).did().add(decision);
    } else {
      report.afterwards(decision, now);
      countTowardsLimit(engine, node, now);
    }
  }

  void would(Decision decision) {
    if (isFollowed(decision.node())) {
      pendingOf(decision.node()).would().add(decision);
    }
  }

  private Pending pendingOf(String node) {
    return pending.computeIfAbsent(node, _ -> new Pending(new ArrayList<>(), new ArrayList<>()));
  }

  void settle(FleetEngine engine, Instant now) {
    List.copyOf(pending.keySet()).forEach(node -> settle(engine, node, now));
  }

  void settle(FleetEngine engine, String node, Instant now) {
    Pending both = pending.remove(node);
    if (both == null) {
      return;
    }
    if (both.agree()) {
      both.did().forEach(decision -> report.agreed(decision, now));
    } else {
      NodeView view =
          engine.view(node).orElseGet(() -> NodeViews.of(NodeState.unseen(node, now), Map.of()));
      report.differs(view, now, both.did(), both.would());
      unfollow(
          engine,
          node,
          now,
          new Unfollowed(
              causesOf(view), view.careOrNone().isOutOfService() ? now.plus(ASSUMED_DRAIN) : now));
    }
  }

  private static Set<Finding.Key> causesOf(NodeView node) {
    Treatment treatment = node.careOrNone().treatment();
    List<Finding> causes =
        treatment != null
            ? treatment.evidence()
            : node.repair() != null ? node.repair().findings() : node.faults();
    return causes.stream().map(Finding::key).collect(Collectors.toSet());
  }

  /** The recording has too little of the node for now. */
  void leaveOut(FleetEngine engine, String node, Instant now, String reason) {
    settle(engine, node, now);
    if (isFollowed(node)) {
      report.leftOut(node, now, reason);
      unfollow(engine, node, now, new Unfollowed(Set.of(), now));
    }
  }

  private void unfollow(FleetEngine engine, String node, Instant now, Unfollowed how) {
    unfollowed.put(node, how);
    engine.tests().stopForTreatment(node);
    if (how.assumedOutUntil().isAfter(now)) {
      expiries.add(new Expiry(how.assumedOutUntil(), node));
    }
    countTowardsLimit(engine, node, now);
  }

  /** Whether the faults over which the decisions differed are gone from the real node. */
  boolean isOver(NodeView real) {
    Unfollowed how = unfollowed.get(real.name());
    return how == null
        || real.faults().stream().map(Finding::key).noneMatch(how.faults()::contains);
  }

  void followAgain(FleetEngine engine, String node, Instant now) {
    unfollowed.remove(node);
    report.followedAgain(node, now);
    countTowardsLimit(engine, node, now);
  }

  void timePassed(FleetEngine engine, Instant now) {
    while (!expiries.isEmpty() && !expiries.getFirst().at().isAfter(now)) {
      countTowardsLimit(engine, expiries.removeFirst().node(), now);
    }
  }

  private void countTowardsLimit(FleetEngine engine, String node, Instant now) {
    Unfollowed how = unfollowed.get(node);
    engine.assumeOutOfService(
        node,
        how == null ? null : reallyDrained.contains(node) || how.assumedOutUntil().isAfter(now));
  }
}
