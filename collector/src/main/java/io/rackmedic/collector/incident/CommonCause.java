package io.rackmedic.collector.incident;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Names the smallest group that explains nearly as many of some alike symptoms as any other. */
record CommonCause(Nodes nodes, Groups groups) {
  static final int LEAST_NODES = 3;

  /** In however large a group, this many at once is no coincidence. */
  private static final int SURELY_NODES = 10;

  private static final double SHARE_OF_GROUP = 0.25;

  /** A narrower cause is preferred if it explains nearly as many. */
  private static final double NEARLY_AS_MANY = 0.8;

  Optional<Group> of(List<Symptom> pool, Predicate<Group> eligible) {
    var affected = new LinkedHashMap<Group, Set<String>>();
    int widest = pool.stream().mapToInt(symptom -> symptom.groups().size()).max().orElse(0);
    IntStream.range(0, widest)
        .forEach(rank ->
            pool.stream()
                .filter(symptom -> rank < symptom.groups().size())
                .forEach(symptom ->
                    affected
                        .computeIfAbsent(symptom.groups().get(rank), _ -> new HashSet<>())
                        .add(symptom.node().name())));
    affected.keySet().removeIf(eligible.negate());
    affected.values().removeIf(members -> members.size() < LEAST_NODES);
    if (affected.isEmpty()) {
      return Optional.empty();
    }
    Map<Group, Long> sizes =
        nodes.all().stream()
            .flatMap(node -> groups.ofAny(node).filter(affected::containsKey))
            .collect(Collectors.groupingBy(group -> group, Collectors.counting()));
    affected
        .entrySet()
        .removeIf(group ->
            group.getValue().size()
                < Math.min(
                    SURELY_NODES,
                    SHARE_OF_GROUP * (double) sizes.getOrDefault(group.getKey(), 0L)));
    Map<Group, Double> explained = explainedNodes(pool);
    double most =
        Math.max(
            LEAST_NODES,
            affected.keySet().stream()
                .mapToDouble(group -> explained.getOrDefault(group, 0.0))
                .max()
                .orElse(0));
    return affected.keySet().stream()
        .filter(group -> explained.getOrDefault(group, 0.0) >= NEARLY_AS_MANY * most)
        .min(Comparator.comparingLong(group -> sizes.getOrDefault(group, 0L)));
  }

  /** By group. A switch explains only an eighth of a node whose eight ports have all failed. */
  private static Map<Group, Double> explainedNodes(List<Symptom> pool) {
    var explained = new HashMap<Group, Double>();
    for (List<Symptom> ofNode :
        pool.stream().collect(Collectors.groupingBy(symptom -> symptom.node().name())).values()) {
      ofNode.stream()
          .flatMap(symptom -> symptom.groups().stream())
          .collect(Collectors.groupingBy(group -> group, Collectors.counting()))
          .forEach((group, count) ->
              explained.merge(group, (double) count / ofNode.size(), Double::sum));
    }
    return explained;
  }
}
