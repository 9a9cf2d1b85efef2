package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.Standing;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    @Nullable String foreign,
    boolean hasActiveOperands,
    boolean hasPausedOperands,
    @Nullable Integer gpusOffered,
    String condition) {
  static final String MANAGER = "rackmedic";
  static final String ANNOTATION = "rackmedic.io/cordoned";
  static final String CONDITION = "RackmedicHealthy";
  static final String PAUSED = "paused-for-rackmedic";
  private static final String GPUS = "nvidia.com/gpu";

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
    String upgrade = labels.getOrDefault("nvidia.com/gpu-driver-upgrade-state", "upgrade-done");
    String foreign =
        cordoned && !ours
            ? "cordoned by " + cordoners(node).findFirst().orElse("someone else")
            : !upgrade.isEmpty() && !upgrade.equals("upgrade-done")
                ? "the GPU Operator is upgrading its driver (" + upgrade + ")"
                : operands.stream()
                    .filter(value -> value.contains("paused-for-") && !value.equals(PAUSED))
                    .findFirst()
                    .map(value -> "the GPU Operator is at work on it (" + value + ")")
                    .orElse(null);
    // A node that is not ready offers nothing, and that is not its device plugin's doing.
    boolean ready =
        status.getConditions().stream()
            .anyMatch(each -> "Ready".equals(each.getType()) && "True".equals(each.getStatus()));
    Integer offered =
        ready && status.getCapacity().containsKey(GPUS)
            ? Optional.ofNullable(status.getAllocatable().get(GPUS))
                .map(count -> count.getNumericalAmount().intValue())
                .orElse(0)
            : null;
    return new KubeNode(
        cordoned,
        ours,
        foreign,
        operands.contains("true"),
        operands.contains(PAUSED),
        offered,
        status.getConditions().stream()
            .filter(each -> CONDITION.equals(each.getType()))
            .map(each -> each.getStatus() + each.getMessage())
            .findFirst()
            .orElse(""));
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

  Standing standing(Collection<Workload> pods) {
    List<Job> jobs =
        pods.stream()
            .filter(pod -> pod.role() == Workload.Role.JOB)
            .map(pod -> new Job(pod.id(), null, pod.endsAt()))
            .sorted(Comparator.comparing(Job::id))
            .toList();
    boolean lingering =
        hasActiveOperands || pods.stream().anyMatch(pod -> pod.role() == Workload.Role.OPERAND);
    Standing.Operands operands =
        hasPausedOperands
            ? lingering ? Standing.Operands.PAUSING : Standing.Operands.PAUSED
            : hasActiveOperands ? Standing.Operands.RUNNING : Standing.Operands.NONE;
    return new Standing(
        true,
        cordonedByUs,
        foreign,
        (foreign != null && !cordoned) ? true : null,
        jobs.isEmpty(),
        jobs,
        Standing.Power.ON,
        operands,
        gpusOffered);
  }
}
