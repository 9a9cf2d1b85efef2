package io.rackmedic.collector.testing;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.Medians;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The speeds of a run's nodes, and the latest of the fleet's others, among which to place one
 * node's.
 */
final class FleetSpeeds {
  private static final int LEAST_PEERS = 3;

  /** More would not move the median. */
  private static final int MOST_FROM_FLEET = 256;

  /** At their power limit, sound GPUs differ by some percent. */
  private static final double LEAST_SHARE_IN_BURN = 0.9;

  private static final double LEAST_SHARE = 0.8;

  private final Nodes fleet;
  private final Map<String, List<TestRun.Entry>> inRun;
  private final Map<String, Map<String, Double>> byGroupAndNode = new HashMap<>();

  FleetSpeeds(Nodes fleet, List<TestRun.Entry> run) {
    this.fleet = fleet;
    this.inRun =
        run.stream()
            .filter(entry -> entry.result().speed().isPresent())
            .collect(Collectors.groupingBy(entry -> entry.result().peerGroup()));
  }

  static boolean judges(TestResult result) {
    return (result.is(TestKind.BURN) || result.is(TestKind.COPIES))
        && result.verdict() == TestVerdict.PASSED;
  }

  /** The latest results like this one that nodes outside the run have passed with. */
  static Stream<TestRun.Entry> elsewhere(Nodes fleet, TestResult like, Set<String> run) {
    String group = like.peerGroup();
    return fleet.all().stream()
        .filter(node -> !run.contains(node.name()))
        .flatMap(node ->
            node.own().tests().stream()
                .filter(test ->
                    test.test().equals(like.test())
                        && test.verdict() == TestVerdict.PASSED
                        && test.speed().isPresent())
                .filter(test -> test.peerGroup().equals(group))
                .map(test -> new TestRun.Entry(node.name(), test)))
        .limit(MOST_FROM_FLEET);
  }

  /** A node has one vote, so that no single one sets the standard. */
  private Map<String, Double> byNode(TestResult like) {
    return byGroupAndNode.computeIfAbsent(
        like.peerGroup(),
        group -> {
          List<TestRun.Entry> own = inRun.getOrDefault(group, List.of());
          Set<String> nodes = own.stream().map(TestRun.Entry::node).collect(Collectors.toSet());
          return Stream.concat(own.stream(), elsewhere(fleet, like, nodes))
              .collect(
                  Collectors.groupingBy(
                      TestRun.Entry::node,
                      Collectors.collectingAndThen(
                          Collectors.mapping(
                              entry -> entry.result().speed().orElseThrow(), Collectors.toList()),
                          speeds -> Medians.of(speeds).orElseThrow())));
        });
  }

  /** The median node's speed, if there are enough nodes to tell. */
  Optional<Double> usual(TestResult like) {
    Collection<Double> speeds = byNode(like).values();
    return speeds.size() < LEAST_PEERS ? Optional.empty() : Medians.of(speeds);
  }

  Optional<String> whySlow(TestResult result) {
    double least = result.is(TestKind.BURN) ? LEAST_SHARE_IN_BURN : LEAST_SHARE;
    return result
        .speed()
        .flatMap(own ->
            usual(result)
                .filter(usual -> own < least * usual)
                .map(usual -> {
                  Figure figure = result.kind().flatMap(TestKind::speed).orElseThrow();
                  return "it reached %s, and the median of %d nodes like it is %s"
                      .formatted(figure.format(own), byNode(result).size(), figure.format(usual));
                }));
  }

  TestResult judge(TestResult result) {
    return whySlow(result).map(why -> result.judged(TestVerdict.DOUBTFUL, why)).orElse(result);
  }
}
