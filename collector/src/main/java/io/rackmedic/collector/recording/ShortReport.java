package io.rackmedic.collector.recording;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node's report without what the collector knew already, which is most of it.
 *
 * @param inventory absent if it is the one that the node had before
 * @param baseline likewise
 */
public record ShortReport(
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    @Nullable Inventory inventory,
    @Nullable Baseline baseline,
    List<String> limitations,
    Map<String, String> refusals,
    @Nullable String busyWith,
    @Nullable Boolean working,
    @Nullable List<String> users,
    @Nullable Hold localHold,
    @Nullable Map<String, List<String>> jobsOnFailedGpus) {
  static ShortReport of(NodeReport report, Inventory knownInventory, Baseline knownBaseline) {
    return new ShortReport(
        report.findings(),
        report.blindSpots(),
        report.inventory().equals(knownInventory) ? null : report.inventory(),
        report.baseline().equals(knownBaseline) ? null : report.baseline(),
        report.limitations(),
        report.refusals(),
        report.busyWith(),
        report.working(),
        report.users(),
        report.localHold(),
        report.jobsOnFailedGpus());
  }

  NodeReport inFull(Inventory knownInventory, Baseline knownBaseline) {
    return new NodeReport(
        findings,
        blindSpots,
        requireNonNullElse(inventory, knownInventory),
        requireNonNullElse(baseline, knownBaseline),
        limitations,
        refusals,
        busyWith,
        working,
        users,
        localHold,
        jobsOnFailedGpus);
  }
}
