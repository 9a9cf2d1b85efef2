package io.rackmedic.collector.testing;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Rounds of parallel pairs. The first pairs neighbours, and each later one gives the members of a
 * bad pair a sound partner. A node is blamed once it has done badly with two that are sound without
 * it.
 */
final class NcclPairs implements TestPlan {
  private static final NcclPath PATH = NcclPath.ACROSS_NODES;
  private static final int MOST_MEETINGS = 4;

  private final NcclOrders orders;
  private final NcclStandard standard;
  private final List<List<String>> groups;
  private final BiConsumer<String, TestResult> results;
  private final Map<String, List<Meeting>> meetings = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();
  private FleetSpeeds peers;

  private record Meeting(String partner, TestResult result) {}

  /** Nodes meet only those of their own group. */
  NcclPairs(
      NcclOrders orders,
      NcclStandard standard,
      List<List<String>> groups,
      BiConsumer<String, TestResult> results) {
    this.orders = orders;
    this.standard = standard;
    this.groups = groups;
    this.results = results;
    this.peers = new FleetSpeeds(orders.fleet(), List.of());
  }

  private Stream<String> nodes() {
    return groups.stream().flatMap(List::stream);
  }

  @Override
  public int total() {
    return (int) nodes().count();
  }

  @Override
  public Map<TestOrder, Runnable> next(Set<String> engaged) {
    var round = new LinkedHashMap<TestOrder, Runnable>();
    if (!engaged.isEmpty()) {
      return round;
    }
    compareAgain();
    nodes().forEach(node -> orders.whyNot(node).ifPresent(why -> refusals.putIfAbsent(node, why)));
    for (List<String> group : groups) {
      var free =
          new LinkedHashSet<>(group.stream().filter(node -> !refusals.containsKey(node)).toList());
      boolean anySound = free.stream().anyMatch(this::isSound);
      for (String node : List.copyOf(free)) {
        if (free.contains(node) && wantsPartner(node, group)) {
          partnerFor(node, free, anySound)
              .ifPresent(partner -> {
                free.removeAll(Set.of(node, partner));
                TestOrder order = orders.together(List.of(partner, node));
                round.put(order, () -> take(node, partner, order));
              });
        }
      }
    }
    return round;
  }

  /** Each node's best counts, so that the repeats with a slow one do not lower the standard. */
  private void compareAgain() {
    peers =
        new FleetSpeeds(
            orders.fleet(),
            nodes()
                .flatMap(node ->
                    best(meetingsOf(node).stream())
                        .map(meeting -> new TestRun.Entry(node, meeting.result()))
                        .stream())
                .toList());
  }

  private static Optional<Meeting> best(Stream<Meeting> some) {
    return some.max(Comparator.comparing(meeting -> meeting.result().speed().orElse(0.0)));
  }

  /** Of three nodes all pairs must meet, or the slow one might be in each pair that is compared. */
  private boolean wantsPartner(String node, List<String> group) {
    int met = meetingsOf(node).size();
    return (group.size() == 3 && met < 2)
        || (!isSound(node) && accusers(node).size() < 2 && met < MOST_MEETINGS);
  }

  private Optional<String> partnerFor(String node, Set<String> free, boolean anySound) {
    if (!anySound && meetingsOf(node).size() >= 2) {
      return Optional.empty();
    }
    String leaf = orders.switchOf(node);
    return free.stream()
        .filter(other -> !other.equals(node) && (!anySound || isSound(other)))
        .filter(other ->
            meetingsOf(node).stream().noneMatch(meeting -> meeting.partner().equals(other)))
        .min(Comparator.comparing(other -> !orders.switchOf(other).equals(leaf)));
  }

  private void take(String node, String partner, TestOrder order) {
    List<String> refusing = order.refusing();
    refusing.forEach(each -> refusals.put(each, order.answerOf(each).reason()));
    if (refusing.isEmpty()) {
      TestResult result = NcclOrders.worstOf(order, PATH);
      meetings.computeIfAbsent(node, _ -> new ArrayList<>()).add(new Meeting(partner, result));
      meetings.computeIfAbsent(partner, _ -> new ArrayList<>()).add(new Meeting(node, result));
    }
  }

  private List<Meeting> meetingsOf(String node) {
    return meetings.getOrDefault(node, List.of());
  }

  private Optional<String> whyBad(String node, Meeting meeting) {
    TestResult result = meeting.result();
    return result.verdict() == TestVerdict.PASSED
        ? standard.whySlow(node, PATH, result, peers)
        : Optional.of(result.summary());
  }

  private Stream<Meeting> good(String node) {
    return meetingsOf(node).stream().filter(meeting -> whyBad(node, meeting).isEmpty());
  }

  private boolean isSound(String node) {
    return good(node).findAny().isPresent();
  }

  /** Of a node that is not sound: its meetings with those that are. */
  private List<Meeting> accusers(String node) {
    return meetingsOf(node).stream().filter(meeting -> isSound(meeting.partner())).toList();
  }

  @Override
  public boolean needs(String node) {
    return !refusals.containsKey(node);
  }

  @Override
  public void finish(String why) {
    compareAgain();
    for (List<String> group : groups) {
      String unmet =
          group.size() == 1
              ? "no other node that has passed so far has its GPUs and its version of NCCL"
              : why;
      group.forEach(
          node -> results.accept(node, conclusion(node, refusals.getOrDefault(node, unmet))));
    }
  }

  private TestResult conclusion(String node, String whyUnmet) {
    if (meetingsOf(node).isEmpty()) {
      return TestResult.untested(TestKind.NCCL, PATH.word(), whyUnmet);
    }
    Optional<Meeting> passed = best(good(node));
    if (passed.isEmpty()) {
      return ofOneThatDidBadly(node);
    }
    // Wrong sums are never noise.
    return meetingsOf(node).stream()
        .filter(meeting ->
            meeting.result().verdict() == TestVerdict.FAILED && isSound(meeting.partner()))
        .findFirst()
        .map(wrong ->
            shown(wrong)
                .judged(
                    TestVerdict.DOUBTFUL,
                    wrong.result().summary()
                        + ", with "
                        + wrong.partner()
                        + ". Both did well with others."))
        .orElseGet(() -> standard.ofOneThatPassed(node, PATH, shown(passed.get()), peers));
  }

  /**
   * An error may be of our own making, such as a closed TCP port, so only what was measured fails a
   * node.
   */
  private TestResult ofOneThatDidBadly(String node) {
    List<Meeting> accusers = accusers(node);
    List<Meeting> measured =
        accusers.stream()
            .filter(meeting -> meeting.result().verdict() != TestVerdict.UNKNOWN)
            .toList();
    List<Meeting> told =
        measured.size() >= 2 ? measured : accusers.size() >= 2 ? accusers : meetingsOf(node);
    Meeting last = told.getLast();
    String what =
        whyBad(node, last).orElseThrow()
            + ". It did badly with "
            + told.stream().map(Meeting::partner).collect(joining(" and "));
    if (measured.size() >= 2) {
      TestResult failed =
          shown(last).judged(TestVerdict.FAILED, what + ", which did well without it.");
      return measured.stream().allMatch(meeting -> meeting.result().verdict() == TestVerdict.PASSED)
          ? failed.with(TestResult.SLOW, "yes")
          : failed;
    }
    if (accusers.size() >= 2) {
      return shown(last)
          .judged(
              TestVerdict.DOUBTFUL,
              what + ", which did well without it. Check its firewall and 'nccl.environment'.");
    }
    boolean neverRan =
        accusers.isEmpty()
            && told.stream().allMatch(meeting -> meeting.result().verdict() == TestVerdict.UNKNOWN);
    return shown(last)
        .judged(
            neverRan ? TestVerdict.UNKNOWN : TestVerdict.DOUBTFUL,
            what + ", and there were no two sound partners to show whose fault that is.");
  }

  private static TestResult shown(Meeting meeting) {
    return meeting.result().with(TestResult.PARTNER, meeting.partner());
  }

  List<List<String>> sound() {
    return groups.stream()
        .map(group ->
            group.stream().filter(node -> isSound(node) && !refusals.containsKey(node)).toList())
        .toList();
  }

  /** Of a sound node. */
  double speedOf(String node) {
    return best(good(node)).flatMap(meeting -> meeting.result().speed()).orElseThrow();
  }
}
