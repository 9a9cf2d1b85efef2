package io.rackmedic.collector.replay;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the report, of what lies within the range. */
final class ReportBuilder {
  private static final int MAX_LISTED = 20_000;
  private static final int MAX_AFTERWARDS = 12;

  /** A difference whose node is not followed again yet. */
  private record OpenDifference(
      NodeView node,
      Instant at,
      List<Decision> did,
      List<Decision> would,
      List<ReplayReport.Event> afterwards) {}

  private final ReplayScope scope;
  private final TimeRange range;
  private final Map<Decision.Act, Set<String>> did = new EnumMap<>(Decision.Act.class);
  private final Map<Decision.Act, Set<String>> would = new EnumMap<>(Decision.Act.class);
  private final Map<Decision.Act, Set<String>> planned = new EnumMap<>(Decision.Act.class);
  private final Map<String, OpenDifference> open = new HashMap<>();
  private final Map<String, ReplayReport.Gap> leftOut = new HashMap<>();
  private final List<ReplayReport.Difference> differences = new ArrayList<>();
  private final List<ReplayReport.Event> agreed = new ArrayList<>();
  private final List<ReplayReport.Gap> gaps = new ArrayList<>();
  private long leftOff;

  ReportBuilder(ReplayScope scope) {
    this.scope = scope;
    this.range = scope.range();
  }

  void did(Decision decision, Instant at) {
    if (range.contains(at) && scope.includes(decision.node())) {
      nodesOf(did, decision.act()).add(decision.node());
    }
  }

  void agreed(Decision decision, Instant at) {
    if (range.contains(at) && scope.includes(decision.node())) {
      nodesOf(would, decision.act()).add(decision.node());
      list(agreed, DecisionText.event(decision, at));
    }
  }

  /** The node is as the replay has it. */
  void differs(
      NodeView node, Instant at, List<Decision> reallyDecided, List<Decision> replayDecided) {
    if (scope.includes(node.name())) {
      open.put(
          node.name(),
          new OpenDifference(node, at, reallyDecided, replayDecided, new ArrayList<>()));
    }
  }

  void afterwards(Decision decision, Instant at) {
    OpenDifference difference = open.get(decision.node());
    if (difference != null && difference.afterwards().size() < MAX_AFTERWARDS) {
      difference.afterwards().add(DecisionText.event(decision, at));
    }
  }

  void leftOut(String node, Instant at, String reason) {
    leftOut.put(node, new ReplayReport.Gap(at, null, node, reason));
  }

  boolean isLeftOut(String node) {
    return leftOut.containsKey(node);
  }

  void gap(Instant from, Instant until, String reason) {
    if (until.isAfter(range.since())) {
      list(gaps, new ReplayReport.Gap(from, until, null, reason));
    }
  }

  /** A difference from before the range is listed too, if it lasted into the range. */
  void followedAgain(String node, Instant at) {
    OpenDifference difference = open.remove(node);
    ReplayReport.Gap gap = leftOut.remove(node);
    if (difference != null && !at.isBefore(range.since())) {
      close(difference, at);
    }
    if (gap != null && scope.includes(node) && !at.isBefore(range.since())) {
      list(gaps, new ReplayReport.Gap(gap.from(), at, node, gap.reason()));
    }
  }

  private void close(OpenDifference difference, @Nullable Instant followedAgainAt) {
    if (difference.at().isAfter(range.until())) {
      return;
    }
    NodeView node = difference.node();
    Treatment treatment = node.careOrNone().treatment();
    difference.would().forEach(decision -> nodesOf(would, decision.act()).add(node.name()));
    Wait wait = node.careOrNone().waitsFor();
    // Under observe a plan is only shown.
    Stream.ofNullable(treatment)
        .filter(_ -> wait == null || !wait.guard().equals(Guard.OBSERVE.word()))
        .flatMap(ReportBuilder::actsAhead)
        .forEach(act -> nodesOf(planned, act).add(node.name()));
    list(
        differences,
        new ReplayReport.Difference(
            node.name(),
            difference.at(),
            DecisionText.of(difference.did()),
            DecisionText.of(difference.would()),
            difference.did().stream().map(Decision::act).toList(),
            difference.would().stream().map(Decision::act).toList(),
            node.faults().stream().map(Finding::key).toList(),
            Decision.jobsOn(node),
            treatment == null || actsAhead(treatment).findAny().isEmpty() ? null : treatment.plan(),
            difference.would().isEmpty() ? waitOf(node) : null,
            List.copyOf(difference.afterwards()),
            followedAgainAt));
  }

  /** What its plan still holds, if every step is needed. */
  private static Stream<Decision.Act> actsAhead(Treatment treatment) {
    return switch (treatment.phase()) {
      case PROPOSED, DRAINING, REPAIRING -> {
        var acts = new ArrayList<Decision.Act>();
        if (treatment.drains() && !treatment.keepsNodeOut()) {
          acts.add(Decision.Act.DRAIN);
        }
        treatment.steps().stream()
            .skip(treatment.next())
            .filter(step -> step.type() != ActionType.SAVE_CAPTURE)
            .forEach(step -> acts.add(Decision.Act.ofRepair(step.type())));
        if (!treatment.tests().isEmpty()
            && (!treatment.steps().isEmpty() || treatment.testState() == Treatment.TestState.DUE)) {
          acts.add(Decision.Act.TEST);
        } else if (treatment.drains() && treatment.steps().isEmpty()) {
          acts.add(Decision.Act.QUARANTINE);
        }
        yield acts.stream();
      }
      case TESTING, PROBATION, RETURNING, QUARANTINED, GIVEN_UP -> Stream.empty();
    };
  }

  private static @Nullable String waitOf(NodeView node) {
    Wait wait = node.careOrNone().waitsFor();
    if (wait != null) {
      return reasonOf(wait.reason(), wait.plan());
    }
    return node.waiting().stream()
        .findFirst()
        .map(repair -> reasonOf(repair.reason(), repair.plan()))
        .orElse(null);
  }

  /** The policy's own words would ask the reader to approve a plan that never was. */
  private static String reasonOf(String reason, @Nullable String planToApprove) {
    return planToApprove == null ? reason : "its plan needed an approval";
  }

  ReplayReport build(
      Instant from,
      Instant until,
      int nodes,
      List<ReplayReport.ChangedSetting> changedSettings,
      boolean rebootsNeedApproval) {
    open.values().forEach(difference -> close(difference, null));
    leftOut.keySet().removeIf(node -> !scope.includes(node));
    leftOut.values().forEach(gap -> list(gaps, gap));
    differences.sort(
        Comparator.comparing(ReplayReport.Difference::at)
            .thenComparing(ReplayReport.Difference::node));
    gaps.sort(Comparator.comparing(ReplayReport.Gap::from));
    List<ReplayReport.Total> totals = Stream.of(Decision.Act.values()).map(this::total).toList();
    return new ReplayReport(
        from,
        until,
        nodes,
        changedSettings,
        rebootsNeedApproval,
        totals,
        differences,
        agreed,
        leftOff,
        gaps);
  }

  private ReplayReport.Total total(Decision.Act act) {
    nodesOf(planned, act).removeAll(nodesOf(would, act));
    return new ReplayReport.Total(
        act, nodesOf(did, act).size(), nodesOf(would, act).size(), nodesOf(planned, act).size());
  }

  private static Set<String> nodesOf(Map<Decision.Act, Set<String>> byAct, Decision.Act act) {
    return byAct.computeIfAbsent(act, _ -> new HashSet<>());
  }

  private <T> void list(List<T> items, T item) {
    if (items.size() < MAX_LISTED) {
      items.add(item);
    } else {
      leftOff++;
    }
  }
}
