package io.rackmedic.collector.metrics;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Health;
import java.util.Optional;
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
  REPAIR_WAITING("A repair that a guard holds back, always 1."),
  NODE_OUT_OF_SERVICE("Whether a treatment keeps the node from taking jobs, or it is dead."),
  NODE_FAILED_IN_SERVICE(
      "Present, and 1, while it has failed and takes jobs with nobody seeing to it."),
  NODE_ACKNOWLEDGED("Present, and 1, while an operator has said that it waits for a part."),
  NODE_NEEDS_PERSON("Whether it will stay as it is until someone acts."),
  NODE_NEEDS_PERSON_INFO(
      "Why it needs a person, what is broken and what has been tried, always 1."),
  NODE_PAGE("Why a person is to be paged for it, always 1. The alert rules forward this."),
  NODE_AWAY("Present, and 1, while the node's silence is expected."),
  NODE_FOREIGN_HOLD("Present, and 1, while a person has drained or cordoned it in the scheduler."),
  NODE_FOREIGN_CLAIM("What someone or something else has put on it in the scheduler, always 1."),
  NODE_LEFT_OUT(
      "Present, and 1, while the scheduler has taken it out by itself and nothing will put it"
          + " back."),
  NODE_UNSCHEDULED("Present, and 1, while the scheduler has no node of this name."),
  NODE_INCIDENT("An incident that the node is part of, always 1."),
  FINDING_IN_INCIDENT("An open fault that is part of an incident, always 1."),
  TREATMENT_SINCE_TIMESTAMP_SECONDS("When the node's treatment entered its present phase."),
  TREATMENT_WAITING("What the treatment waits for, always 1."),
  DRAIN_END_TIMESTAMP_SECONDS("When the last job of a draining node must end."),
  FLAP_SCORE("A port's fading count of flaps."),
  OFFENCE_SCORE(
      "A fading count of the treatments of a device, or of the node and its unannounced reboots.");

  private final String help;
  private final String metricName = NodeFamily.super.metricName();

  NodeMetric(String help) {
    this.help = help;
  }

  @Override
  public String metricName() {
    return metricName;
  }

  @Override
  public String help() {
    return help;
  }

  @Override
  public Stream<String> lines(NodeView node) {
    Remediation care = node.careOrNone();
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
                      finding.shownSeverity().word()));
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
      case NODE_OUT_OF_SERVICE -> Stream.of(line(node, care.isOutOfService() ? 1 : 0));
      case NODE_NEEDS_PERSON -> Stream.of(line(node, care.needsPerson() == null ? 0 : 1));
      case NODE_NEEDS_PERSON_INFO ->
          Optional.ofNullable(care.summons())
              .map(escalation ->
                  line(
                      node,
                      1,
                      "cause",
                      escalation.cause(),
                      "fault",
                      escalation.fault(),
                      "tried",
                      String.join(", ", escalation.tried())))
              .stream();
      case NODE_PAGE -> Stream.ofNullable(care.page()).map(cause -> line(node, 1, "cause", cause));
      case NODE_AWAY -> flag(node, care.away() != null);
      case NODE_FAILED_IN_SERVICE -> flag(node, care.isFailedInService());
      case NODE_ACKNOWLEDGED -> flag(node, care.isAcknowledged());
      case NODE_FOREIGN_HOLD ->
          flag(
              node,
              care.scheduler() != null && care.scheduler().hasClaim(ForeignClaim::mutesAlerts));
      case NODE_FOREIGN_CLAIM ->
          Optional.ofNullable(care.scheduler())
              .map(SchedulerStatus::claim)
              .map(claim ->
                  line(node, 1, "owner", claim.owner().word(), "kind", claim.kind().word()))
              .stream();
      case NODE_LEFT_OUT -> flag(node, node.isLeftOut());
      case NODE_UNSCHEDULED -> flag(node, care.isUnscheduled());
      case NODE_INCIDENT ->
          care.incidents().stream()
              .map(incident ->
                  line(node, 1, "symptom", incident.symptom(), "shared", incident.shared()))
              .distinct();
      case FINDING_IN_INCIDENT ->
          care.faults().stream()
              .filter(fault -> fault.incident() != null)
              .map(fault -> line(node, 1, "kind", fault.kind(), "device", fault.device()))
              .distinct();
      case TREATMENT_SINCE_TIMESTAMP_SECONDS ->
          Optional.ofNullable(care.treatment())
              .map(treatment ->
                  line(
                      node,
                      (double) treatment.since().getEpochSecond(),
                      "ladder",
                      treatment.ladder(),
                      "phase",
                      treatment.phase().word()))
              .stream();
      case TREATMENT_WAITING ->
          Optional.ofNullable(care.waitsFor())
              .map(wait -> line(node, 1, "guard", wait.guard()))
              .stream();
      case DRAIN_END_TIMESTAMP_SECONDS ->
          Optional.ofNullable(care.scheduler())
              .filter(_ -> care.isOutOfService())
              .flatMap(SchedulerStatus::lastJobEnds)
              .map(end -> line(node, (double) end.getEpochSecond()))
              .stream();
      case FLAP_SCORE -> scores(node, "flaps ");
      case OFFENCE_SCORE -> scores(node, "offences ");
    };
  }

  private Stream<String> flag(NodeView node, boolean holds) {
    return holds ? Stream.of(line(node, 1)) : Stream.empty();
  }

  private Stream<String> scores(NodeView node, String prefix) {
    return node.careOrNone().scores().entrySet().stream()
        .filter(score -> score.getKey().startsWith(prefix))
        .map(score ->
            line(node, score.getValue(), "device", score.getKey().substring(prefix.length())));
  }
}
