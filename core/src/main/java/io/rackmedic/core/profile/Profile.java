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
    List<Need> needs, Set<String> programs, Set<String> packages, boolean needsSurvey) {
  public static final Profile EMPTY = new Profile(List.of(), Set.of(), Set.of(), false);

  public List<Requirement> holdAgainst(NodeFacts node) {
    return needs.stream().map(need -> need.holdAgainst(node)).toList();
  }
}
