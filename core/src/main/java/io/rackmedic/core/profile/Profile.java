package io.rackmedic.core.profile;

import io.rackmedic.core.testing.NcclPath;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a node should have, or what a workload needs.
 *
 * @param programs the names of those whose versions it asks about
 * @param packages the same for Python packages
 * @param needsSurvey whether it asks anything that only running a program can tell
 * @param ncclFloors the least bus bandwidths, in GB/s, which only a test can check
 */
public record Profile(
    List<ProfileRule> rules,
    Set<String> programs,
    Set<String> packages,
    boolean needsSurvey,
    Map<NcclPath, Double> ncclFloors) {
  public static final Profile EMPTY = new Profile(List.of(), Set.of(), Set.of(), false, Map.of());

  public List<Requirement> evaluate(NodeFacts node) {
    return rules.stream().map(rule -> rule.evaluate(node)).toList();
  }
}
