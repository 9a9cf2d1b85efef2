package io.rackmedic.collector.policy.fault;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.profile.NodeFacts;
import java.util.List;
import java.util.function.Predicate;

/** Notices when Kubernetes offers fewer of a node's GPUs than the node has in good health. */
public final class GpuOffer {
  private static final String CHECK = "kubernetes";
  private static final String RESOURCE = "nvidia.com/gpu";

  private GpuOffer() {}

  public static void review(Transaction tx) {
    NodeState node = tx.node();
    SchedulerState scheduler = node.scheduler();
    boolean open = !node.own().of(CHECK).isEmpty();
    Integer offered = scheduler.status().map(SchedulerStatus::gpusOffered).orElse(null);
    if (scheduler.observation() == null
        || tx.fleet().scheduler() == StepContext.Link.DOWN
        || (offered == null && !open)) {
      return;
    }
    long healthy = healthyGpus(node);
    if (offered == null || offered >= healthy) {
      tx.set(scheduler.withShortSince(null));
      Findings.setOwn(tx, CHECK, List.of());
    } else if (isExcused(node)) {
      tx.set(scheduler.withShortSince(null));
    } else if (scheduler.shortSince() == null) {
      tx.set(scheduler.withShortSince(tx.now()));
    } else if (!open && tx.hasPassed(scheduler.shortSince(), tx.healing().settle())) {
      // The count drops to nothing for a while whenever the kubelet or the plugin restarts.
      String kind = FindingKind.GPU_NOT_OFFERED.word();
      String evidence =
          "Kubernetes offers " + offered + " of the node's " + healthy + " healthy GPUs";
      String advice = "Read the log of the node's device plugin pod, and then the kubelet's.";
      var finding = new Finding(kind, Severity.DEGRADED, RESOURCE, null, evidence, advice, CHECK);
      Findings.setOwn(tx, CHECK, List.of(finding));
    }
  }

  private static long healthyGpus(NodeState node) {
    Predicate<Finding> unfits = finding -> finding.isFailure() || finding.is(FindingKind.GPU_MIG);
    var unfit = node.reported().findings().stream().filter(unfits).map(Finding::device).toList();
    return requireNonNullElse(NodeFacts.of(node.inventory()).gpus(), List.<Gpu>of()).stream()
        .filter(gpu -> gpu.isNvidia() && !unfit.contains(gpu.pci()))
        .count();
  }

  private static boolean isExcused(NodeState node) {
    return node.scheduler().shows(status -> status.operands() == SchedulerStatus.Operands.PAUSED)
        || node.isInOtherHands()
        || node.reported().findings().stream().anyMatch(finding -> finding.is(FindingKind.GPU_MIG))
        || node.reported().blindSpots().stream().anyMatch(spot -> spot.check().equals("nvml"));
  }
}
