package io.rackmedic.agent.local;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.TestNetworks;
import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * How an agent behaves.
 *
 * @param allowed the node's last word on what may be done to it
 * @param deadline how long a read may take before it counts as hung
 * @param handsOff how long to do nothing after someone has worked on the node
 * @param rejectJobs the kinds of failure for which Slurm's prolog turns jobs away, drained or not
 */
public record AgentConfig(
    Set<ActionType> allowed,
    DiagnosisRules rules,
    Duration telemetryInterval,
    Duration deadline,
    Duration handsOff,
    ProbeSettings probes,
    TestNetworks testNetworks,
    boolean simulated,
    Set<FindingKind> rejectJobs,
    ToolSettings tools) {
  public static final AgentConfig DEFAULT =
      new AgentConfig(
          Set.of(ActionType.values()),
          DiagnosisRules.DEFAULT,
          Duration.ofSeconds(10),
          Duration.ofSeconds(20),
          Duration.ofMinutes(15),
          ProbeSettings.DEFAULT,
          TestNetworks.ANY,
          false,
          Set.of());

  /** With the outside programs at their usual intervals. */
  public AgentConfig(
      Set<ActionType> allowed,
      DiagnosisRules rules,
      Duration telemetryInterval,
      Duration deadline,
      Duration handsOff,
      ProbeSettings probes,
      TestNetworks testNetworks,
      boolean simulated,
      Set<FindingKind> rejectJobs) {
    this(
        allowed,
        rules,
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        simulated,
        rejectJobs,
        ToolSettings.DEFAULT);
  }

  public AgentConfig withTools(ToolSettings other) {
    return new AgentConfig(
        allowed,
        rules,
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        simulated,
        rejectJobs,
        other);
  }

  public AgentConfig withRules(DiagnosisRules other) {
    return new AgentConfig(
        allowed,
        other,
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        simulated,
        rejectJobs,
        tools);
  }

  public AgentConfig withProbes(ProbeSettings other) {
    return new AgentConfig(
        allowed,
        rules,
        telemetryInterval,
        deadline,
        handsOff,
        other,
        testNetworks,
        simulated,
        rejectJobs,
        tools);
  }

  public AgentConfig rejectingJobsFor(Set<FindingKind> kinds) {
    return new AgentConfig(
        allowed,
        rules,
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        simulated,
        kinds,
        tools);
  }

  public AgentConfig observing() {
    return new AgentConfig(
        Set.of(),
        rules,
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        simulated,
        rejectJobs,
        tools);
  }

  /** Simulated links need no time to train after a repair. */
  public AgentConfig simulating() {
    return new AgentConfig(
        allowed,
        rules.withGrace(Duration.ZERO),
        telemetryInterval,
        deadline,
        handsOff,
        probes,
        testNetworks,
        true,
        rejectJobs,
        tools);
  }

  /** Such an agent may run beside the node's real one, and must leave that one's files alone. */
  public boolean onlyObserves() {
    return allowed.isEmpty();
  }

  public Repairer.Limits repairLimits() {
    return new Repairer.Limits(allowed, handsOff, probes, testNetworks);
  }

  /** What an agent with this configuration can never do on this host. */
  public List<String> limitations(Host host) {
    return host.control().isPrivileged()
        ? List.of()
        : List.of(
            "Not running as root, so Rackmedic can make no repairs here, and cannot read files that"
                + " only root may read.");
  }
}
