package io.rackmedic.core.profile;

import java.util.List;
import java.util.Set;

/**
 * What a node should have, or what a workload needs.
 *
 * @param programs the names of those whose versions it asks about
 * @param packages the same for Python packages
 * @param needsSurvey whether it asks anything that only running a program can tell
 */
public record Profile(
    List<ProfileRule> rules, Set<String> programs, Set<String> packages, boolean needsSurvey) {
  public static final Profile EMPTY = new Profile(List.of(), Set.of(), Set.of(), false);

  public List<Requirement> evaluate(NodeFacts node) {
    return rules.stream().map(rule -> rule.evaluate(node)).toList();
  }
}
