package io.rackmedic.collector.policy.config;

import io.rackmedic.collector.topology.Topology;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.profile.Profile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the operator has said about the fleet's nodes.
 *
 * @param overrides the last that matches wins
 * @param withBmc the nodes whose BMC is in the settings
 */
public record Site(
    Automation automation,
    List<AutomationOverride> overrides,
    List<Labelling> labellings,
    List<Assignment> profiles,
    Topology topology,
    Set<String> withBmc) {
  public static final Site DEFAULT =
      new Site(Automation.ASSIST, List.of(), List.of(), List.of(), Topology.UNKNOWN);

  /** With no BMC. */
  public Site(
      Automation automation,
      List<AutomationOverride> overrides,
      List<Labelling> labellings,
      List<Assignment> profiles,
      Topology topology) {
    this(automation, overrides, labellings, profiles, topology, Set.of());
  }

  /** A profile for the nodes that match both conditions. An empty one always does. */
  public record Assignment(Set<String> nodes, Map<String, String> labels, Profile profile) {}

  public List<Profile> profilesOf(String node) {
    return profiles.stream()
        .filter(assigned -> matches(node, assigned.nodes(), assigned.labels()))
        .map(Assignment::profile)
        .toList();
  }

  private boolean matches(String node, Set<String> nodes, Map<String, String> labels) {
    return (nodes.isEmpty() || nodes.contains(node))
        && labelsOf(node).entrySet().containsAll(labels.entrySet());
  }

  /** Labels come from the collector's settings, so that no node can relabel itself. */
  public record Labelling(Set<String> nodes, Map<String, String> labels) {}

  /** Another level of automation where all of its conditions hold. An empty one always does. */
  public record AutomationOverride(
      Set<String> nodes,
      Map<String, String> labels,
      Set<ActionType> actions,
      Automation automation) {}

  public Map<String, String> labelsOf(String node) {
    var labels = new HashMap<String, String>();
    labellings.stream()
        .filter(labelling -> labelling.nodes().contains(node))
        .forEach(labelling -> labels.putAll(labelling.labels()));
    return Map.copyOf(labels);
  }

  /**
   * For a drain: the most that any of its steps may do, or with no step, the level for the node as
   * a whole.
   */
  public Automation automationFor(String node, List<ActionType> steps) {
    return steps.stream()
        .map(step -> automationFor(node, step))
        .max(Comparator.naturalOrder())
        .orElseGet(() -> levelWhere(node, Set::isEmpty));
  }

  public Automation automationFor(String node, ActionType action) {
    return levelWhere(node, actions -> actions.isEmpty() || actions.contains(action));
  }

  public boolean onlyObserves(String node, List<ActionType> steps) {
    return automationFor(node, steps) == Automation.OBSERVE;
  }

  /** Whether a power cycle may be one of its steps. */
  public boolean plansPowerCycles(String node) {
    return withBmc.contains(node) && !onlyObserves(node, List.of(ActionType.POWER_CYCLE));
  }

  private Automation levelWhere(String node, Predicate<Set<ActionType>> actions) {
    return overrides.reversed().stream()
        .filter(override -> matches(node, override.nodes(), override.labels()))
        .filter(override -> actions.test(override.actions()))
        .map(AutomationOverride::automation)
        .findFirst()
        .orElse(automation);
  }
}
