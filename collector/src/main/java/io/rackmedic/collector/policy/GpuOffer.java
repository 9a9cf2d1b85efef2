package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.profile.NodeFacts;
import java.util.List;
import java.util.Optional;

/** Notices when Kubernetes offers fewer of a node's GPUs than the node has in good health. */
final class GpuOffer {
  private static final String CHECK = "kubernetes";

  private GpuOffer() {}

  static void review(Draft node) {
    Optional<SchedulerStatus> standing =
        node.standing().filter(_ -> node.around.fleet().scheduler() != StepContext.Link.DOWN);
    boolean open =
        node.judged.findings().stream().anyMatch(finding -> finding.check().equals(CHECK));
    Integer offered = standing.map(SchedulerStatus::gpusOffered).orElse(null);
    if (offered == null && (!open || standing.isEmpty())) {
      return;
    }
    long healthy =
        requireNonNullElse(NodeFacts.of(node.inventory).gpus(), List.<Gpu>of()).stream()
            .filter(gpu ->
                gpu.isNvidia()
                    && node.findings.stream()
                        .noneMatch(finding ->
                            finding.device().equals(gpu.pci())
                                && (finding.shownSeverity() == Severity.FAILED
                                    || finding.is(FindingKind.GPU_MIG))))
            .count();
    boolean excused =
        standing.orElseThrow().operands() == SchedulerStatus.Operands.PAUSED
            || node.isInOtherHands()
            || node.findings.stream().anyMatch(finding -> finding.is(FindingKind.GPU_MIG))
            || node.blindSpots.stream().anyMatch(spot -> spot.check().equals("nvml"));
    if (offered == null || offered >= healthy) {
      node.shortSince = null;
      Bookkeeping.judge(node, CHECK, List.of());
    } else if (excused) {
      node.shortSince = null;
    } else if (node.shortSince == null) {
      node.shortSince = node.now();
    } else if (!open && node.hasPassed(node.shortSince, node.practice().settle())) {
      // The count drops to nothing for a while whenever the kubelet or the plugin restarts.
      var finding =
          new Finding(
              FindingKind.GPU_NOT_OFFERED.word(),
              Severity.DEGRADED,
              "nvidia.com/gpu",
              null,
              "Kubernetes offers " + offered + " of the node's " + healthy + " healthy GPUs",
              "Read the log of the node's device plugin pod, and then the kubelet's.",
              CHECK);
      Bookkeeping.judge(node, CHECK, List.of(finding));
    }
  }
}
