package io.rackmedic.agent.run;

import io.rackmedic.agent.diagnosis.FindingTracker;
import io.rackmedic.agent.diagnosis.NodeDescription;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.Uplink;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.repair.CommandExecutor;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.agent.work.GpuOwners;
import io.rackmedic.agent.work.NodeJobs;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Series;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tells the node's state to the collector, and to the scripts that Slurm runs on the node. */
final class Reporter {
  private static final Logger LOG = Logger.getLogger(Reporter.class.getName());
  private static final List<String> JOBS_UNKNOWN =
      List.of("the agent cannot yet tell whether any process uses the GPUs or adapters");

  private final FindingTracker tracker;
  private final CommandExecutor executor;
  private final StateFile state;
  private final Holds holds;
  private final Uplink uplink;
  private final VerdictFile verdict;
  private final List<String> limitations;
  private final boolean observing;
  private final Set<FindingKind> rejectJobs;

  Reporter(
      AgentConfig config,
      Host host,
      FindingTracker tracker,
      CommandExecutor executor,
      StateFile state,
      Holds holds,
      Uplink uplink) {
    this.tracker = tracker;
    this.executor = executor;
    this.state = state;
    this.holds = holds;
    this.uplink = uplink;
    verdict = new VerdictFile(host.control());
    limitations = config.limitations(host);
    observing = config.onlyObserves();
    rejectJobs = observing ? Set.of() : config.rejectJobs();
  }

  void logLimitations() {
    limitations.forEach(LOG::warning);
  }

  /** The drain is the collector's reason for having taken the node out of service, if it has. */
  void report(Snapshot snapshot, @Nullable String drain) {
    // Without a collector nobody would take a drain back.
    verdict.update(
        executor.disruption(),
        Optional.ofNullable(drain).filter(_ -> uplink.isConnected() && !observing),
        failureThatRejectsJobs(),
        snapshot.sinceBoot());
    Inventory inventory = NodeDescription.inventory(snapshot);
    Map<Series, Double> readings = NodeDescription.readings(snapshot, inventory);
    uplink.publish(
        new NodeReport(
            tracker.open(),
            tracker.blindSpots(),
            inventory,
            state.get().baseline(),
            NodeDescription.limitations(limitations, snapshot),
            executor.refusals(),
            executor.busyWith(),
            NodeDescription.isWorking(readings),
            drain == null
                ? null
                : snapshot.find(NodeJobs.class).map(NodeJobs::jobs).orElse(JOBS_UNKNOWN),
            holds.local().orElse(null),
            snapshot
                .find(GpuOwners.class)
                .map(owners -> owners.jobsOnFailed(tracker.open()))
                .orElse(null)),
        readings);
  }

  private Optional<String> failureThatRejectsJobs() {
    return tracker.open().stream()
        .filter(fault -> fault.isActiveFault() && fault.severity() == Severity.FAILED)
        .filter(fault -> rejectJobs.stream().anyMatch(fault::is) && holds.current().isEmpty())
        .map(Finding::title)
        .findFirst();
  }
}
