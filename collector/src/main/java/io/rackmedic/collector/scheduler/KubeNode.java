package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.ForeignClaim.Kind;
import io.rackmedic.core.api.ForeignClaim.Owner;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The little that is kept of a Kubernetes node.
 *
 * @param condition ours, as its status and message
 */
record KubeNode(
    boolean cordoned,
    boolean cordonedByUs,
    @Nullable ForeignClaim claim,
    boolean responds,
    boolean hasGpus,
    boolean hasActiveOperands,
    boolean hasPausedOperands,
    @Nullable Integer gpusOffered,
    String condition) {
  static final String MANAGER = "rackmedic";
  static final String ANNOTATION = "rackmedic.io/cordoned";
  static final String CONDITION = "RackmedicHealthy";
  static final String PAUSED = "paused-for-rackmedic";
  private static final String GPUS = "nvidia.com/gpu";
  private static final Pattern GPU_RESOURCE = Pattern.compile("(nvidia|amd)\\.com/(gpu|mig-).*");
  private static final String UPGRADE_STATE = "nvidia.com/gpu-driver-upgrade-state";
  private static final String UPGRADE_WAITS = "upgrade-required";

  /** The GPU Operator's programs that cordon, by the names that the API server gives them. */
  private static final Set<String> OPERATOR_MANAGERS = Set.of("gpu-operator", "driver-manager");

  static KubeNode of(Node node) {
    Map<String, String> labels = node.getMetadata().getLabels();
    NodeStatus status = requireNonNullElse(node.getStatus(), new NodeStatus());
    boolean cordoned =
        node.getSpec() != null && Boolean.TRUE.equals(node.getSpec().getUnschedulable());
    boolean ours =
        cordoned
            && node.getMetadata().getAnnotations().containsKey(ANNOTATION)
            && cordoners(node).allMatch(MANAGER::equals);
    List<String> operands =
        Workload.OPERAND_LABELS.stream().map(label -> labels.getOrDefault(label, "")).toList();
    Optional<String> readiness =
        status.getConditions().stream()
            .filter(each -> "Ready".equals(each.getType()))
            .map(NodeCondition::getStatus)
            .findFirst();
    // A node that is not ready offers nothing, and that is not its device plugin's doing.
    boolean ready = readiness.equals(Optional.of("True"));
    // The kubelet keeps a resource at 0 for ever after the plugin has renamed it for sharing.
    boolean renamed =
        Optional.ofNullable(status.getAllocatable().get(GPUS + ".shared"))
            .filter(count -> count.getNumericalAmount().signum() > 0)
            .isPresent();
    Integer offered =
        ready && !renamed && status.getCapacity().containsKey(GPUS)
            ? Optional.ofNullable(status.getAllocatable().get(GPUS))
                .map(count -> count.getNumericalAmount().intValue())
                .orElse(0)
            : null;
    return new KubeNode(
        cordoned,
        ours,
        claimOn(node, cordoned && !ours, operands),
        !readiness.equals(Optional.of("Unknown")),
        "true".equals(labels.get("nvidia.com/gpu.present"))
            || status.getCapacity().entrySet().stream()
                .anyMatch(each ->
                    GPU_RESOURCE.matcher(each.getKey()).matches()
                        && each.getValue().getNumericalAmount().signum() > 0),
        operands.contains("true"),
        operands.contains(PAUSED),
        offered,
        status.getConditions().stream()
            .filter(each -> CONDITION.equals(each.getType()))
            .map(each -> each.getStatus() + each.getMessage())
            .findFirst()
            .orElse(""));
  }

  /** Of all that apply, the one that restricts us most. */
  private static @Nullable ForeignClaim claimOn(
      Node node, boolean cordonedByOther, List<String> operands) {
    if (cordonedByOther && cordoners(node).noneMatch(OPERATOR_MANAGERS::contains)) {
      return new ForeignClaim(
          Owner.PERSON,
          Kind.DRAIN,
          true,
          "cordoned by " + cordoners(node).findFirst().orElse("someone else"));
    }
    String upgrade = node.getMetadata().getLabels().getOrDefault(UPGRADE_STATE, "");
    Optional<String> work =
        Optional.of(upgrade)
            .filter(state -> !Set.of("", "upgrade-done", UPGRADE_WAITS).contains(state))
            .map(state -> "the GPU Operator is upgrading its driver (" + state + ")")
            .or(() ->
                operands.stream()
                    .filter(value -> value.contains("paused-for-") && !value.equals(PAUSED))
                    .findFirst()
                    .map(value -> "the GPU Operator is at work on it (" + value + ")"));
    if (work.isPresent() || cordonedByOther) {
      return new ForeignClaim(
          Owner.GPU_OPERATOR,
          Kind.WORK,
          cordonedByOther,
          work.orElse("cordoned by the GPU Operator"));
    }
    return upgrade.equals(UPGRADE_WAITS)
        ? new ForeignClaim(
            Owner.GPU_OPERATOR,
            Kind.PENDING,
            false,
            "it waits for the GPU Operator to upgrade its driver")
        : null;
  }

  /** Whether a person or the GPU Operator has it, so that its cordon is not ours to change. */
  boolean isInOtherHands() {
    return claim != null && claim.stopsRepairs();
  }

  /** Who set {@code spec.unschedulable}, by the API server's own record. */
  private static Stream<String> cordoners(Node node) {
    return node.getMetadata().getManagedFields().stream()
        .filter(entry ->
            entry.getFieldsV1() != null
                && entry.getFieldsV1().getAdditionalProperties().get("f:spec")
                    instanceof Map<?, ?> spec
                && spec.containsKey("f:unschedulable"))
        .map(ManagedFieldsEntry::getManager);
  }

  SchedulerStatus status(Collection<Workload> pods) {
    List<Job> jobs =
        pods.stream()
            .filter(pod -> pod.role() == Workload.Role.JOB)
            .map(pod -> new Job(pod.id(), null, pod.endsAt()))
            .sorted(Comparator.comparing(Job::id))
            .toList();
    boolean lingering =
        hasActiveOperands || pods.stream().anyMatch(pod -> pod.role() == Workload.Role.OPERAND);
    SchedulerStatus.Operands operands =
        hasPausedOperands
            ? lingering ? SchedulerStatus.Operands.PAUSING : SchedulerStatus.Operands.PAUSED
            : hasActiveOperands ? SchedulerStatus.Operands.RUNNING : SchedulerStatus.Operands.NONE;
    List<Workload.Plugin> plugins = pods.stream().map(Workload::plugin).toList();
    boolean movedToDra =
        plugins.contains(Workload.Plugin.DRA) && !plugins.contains(Workload.Plugin.DEVICE_PLUGIN);
    return SchedulerStatus.of(
        cordonedByUs,
        claim,
        responds,
        jobs.isEmpty(),
        jobs,
        SchedulerStatus.Power.ON,
        operands,
        movedToDra ? null : gpusOffered);
  }
}
