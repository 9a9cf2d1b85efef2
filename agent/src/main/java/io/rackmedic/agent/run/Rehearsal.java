package io.rackmedic.agent.run;

import io.rackmedic.agent.diagnosis.Assessment;
import io.rackmedic.agent.diagnosis.FindingTracker;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.log.LogReading;
import io.rackmedic.agent.log.LogState;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a made-up Xid, in memory, the way that a real one goes. A node's first fatal Xid is usually
 * its only one, and would otherwise wait for all of that code to be loaded and linked.
 */
final class Rehearsal {
  private static final Duration UPTIME = Duration.ofDays(1);

  private Rehearsal() {}

  static void run() {
    var files = new MemoryFiles();
    files.put(
        KernelLog.PATH,
        "4,1,86400000000,-;NVRM: Xid (PCI:0000:00:00): 119, pid=1, name=job, rehearsal");
    var catalogue = new LogCatalogue(AgentConfig.DEFAULT.rules().log());
    LogReading log = new KernelLogSource(files, catalogue, LogState.EMPTY, () -> UPTIME).read();
    var snapshot =
        new Snapshot(Map.of(LogReading.class, new SourceState.Read(log)), UPTIME, Baseline.EMPTY);
    var verdict = new CheckResult(KernelLogCheck.NAME);
    new KernelLogCheck(catalogue).examine(snapshot, verdict);
    var tracker = new FindingTracker(AgentConfig.DEFAULT.rules());
    List<Finding> findings =
        tracker
            .update(
                new Assessment(Finding.worstOfEach(verdict.findings()), List.of()), UPTIME, false)
            .raised();
    AgentState state = AgentState.empty("");
    Stream.of(
            log.memory(),
            findings.getFirst(),
            state.withBoot(state.boot().withLog(log.memory())),
            new AgentMessage.Numbered(1, Instant.EPOCH, new Event.Raised(findings.getFirst())),
            new NodeReport(
                findings,
                List.of(),
                Inventory.EMPTY,
                Baseline.EMPTY,
                List.of(),
                Map.of(),
                null,
                null,
                null,
                null))
        .forEach(Json::write);
  }
}
