package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the operator has said about the fleet's nodes.
 *
 * @param overrides the last that matches wins
 */
public record Site(
    Automation automation, List<AutomationOverride> overrides, List<Labelling> labellings) {
  public static final Site DEFAULT = new Site(Automation.ASSIST, List.of(), List.of());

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

  public Automation automationFor(String node, ActionType action) {
    Map<String, String> labels = labelsOf(node);
    return overrides.reversed().stream()
        .filter(override -> override.nodes().isEmpty() || override.nodes().contains(node))
        .filter(override -> labels.entrySet().containsAll(override.labels().entrySet()))
        .filter(override -> override.actions().isEmpty() || override.actions().contains(action))
        .map(AutomationOverride::automation)
        .findFirst()
        .orElse(automation);
  }
}
