package io.rackmedic.collector.metrics;

import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.finding.Health;
import java.util.stream.Stream;

/** The series that the collector itself keeps for each node. They stay while it is silent. */
public enum NodeMetric implements NodeFamily {
  NODE_UP("Whether the node's agent is connected and has reported."),
  NODE_LAST_REPORT_TIMESTAMP_SECONDS("When the agent was last heard, on the collector's clock."),
  NODE_HEALTH("The node's health: exactly one state is 1."),
  NODE_INFO("The agent's version, and whether the node is simulated."),
  NODE_HELD("Whether an operator has put the node on hold."),
  FINDING("An open finding, always 1."),
  CHECK_UNKNOWN("A check that cannot read all that it needs, always 1."),
  REPAIR_RUNNING("A repair that is under way, always 1."),
  REPAIR_WAITING("A repair that a guard holds back, always 1.");

  private final String help;

  NodeMetric(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }

  @Override
  public Stream<String> lines(NodeView node) {
    return switch (this) {
      case NODE_UP -> Stream.of(line(node, node.up() ? 1 : 0));
      case NODE_LAST_REPORT_TIMESTAMP_SECONDS ->
          Stream.of(line(node, (double) node.lastReport().getEpochSecond()));
      case NODE_HEALTH ->
          Stream.of(Health.values())
              .map(state -> line(node, state == node.health() ? 1 : 0, "state", state.word()));
      case NODE_INFO ->
          Stream.of(
              line(
                  node,
                  1,
                  "agent_version",
                  node.agentVersion(),
                  "simulated",
                  Boolean.toString(node.simulated())));
      case NODE_HELD -> Stream.of(line(node, node.hold() == null ? 0 : 1));
      case FINDING ->
          node.findings().stream()
              .map(finding ->
                  line(
                      node,
                      1,
                      "kind",
                      finding.kind(),
                      "device",
                      finding.device(),
                      "severity",
                      finding.severity().word()));
      case CHECK_UNKNOWN ->
          node.blindSpots().stream()
              .filter(_ -> node.up())
              .map(spot -> line(node, 1, "check", spot.check()));
      case REPAIR_RUNNING ->
          Stream.ofNullable(node.repair())
              .map(repair -> line(node, 1, "action", repair.action().type().word()));
      case REPAIR_WAITING ->
          node.waiting().stream()
              .map(waiting ->
                  line(
                      node, 1, "action", waiting.action().type().word(), "guard", waiting.guard()));
    };
  }
}
