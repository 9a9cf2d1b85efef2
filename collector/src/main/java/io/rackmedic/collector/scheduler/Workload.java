package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.rackmedic.core.job.JobRun;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The little that is kept of a pod.
 *
 * @param id as {@code NAMESPACE/NAME}
 * @param run present once a pod that asks for a device has started
 * @param awaitsNode whether it asks for a device, and has no node yet
 */
record Workload(
    String id,
    String node,
    Role role,
    @Nullable Instant endsAt,
    Plugin plugin,
    @Nullable JobRun run,
    boolean awaitsNode) {
  /** The charts name their other DaemonSets after the plugin's. */
  private static final Pattern DEVICE_PLUGIN =
      Pattern.compile(".*(nvidia|nvdp).*device-plugin(?!.*(mps|feature-discovery)).*");

  private static final Pattern DRA_PLUGIN =
      Pattern.compile(".*(nvidia.*dra|dra.*nvidia).*kubelet-plugin");

  /** The labels by which the GPU Operator places the pods that keep the GPUs open. */
  static final List<String> OPERAND_LABELS =
      Stream.of(
              "device-plugin",
              "gpu-feature-discovery",
              "dcgm",
              "dcgm-exporter",
              "operator-validator",
              "mig-manager",
              "nvsm",
              "dra-driver",
              "dra-validator",
              "dcgm-dra",
              "dcgm-exporter-dra",
              "client")
          .map("nvidia.com/gpu.deploy."::concat)
          .toList();

  enum Role {
    /** Someone's work, which a drain waits for. */
    JOB,
    OPERAND,
    /** It stays through a drain, or is over. */
    FIXTURE
  }

  /** How it offers NVIDIA's GPUs to Kubernetes, if it does. */
  enum Plugin {
    NONE,
    DEVICE_PLUGIN,
    DRA
  }

  static Workload of(Pod pod, Set<String> ignoredNamespaces) {
    ObjectMeta meta = pod.getMetadata();
    PodSpec spec = pod.getSpec();
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    boolean daemon =
        meta.getOwnerReferences().stream().anyMatch(owner -> "DaemonSet".equals(owner.getKind()));
    boolean over = "Succeeded".equals(status.getPhase()) || "Failed".equals(status.getPhase());
    Role role =
        over
            ? Role.FIXTURE
            : daemon && OPERAND_LABELS.stream().anyMatch(spec.getNodeSelector()::containsKey)
                ? Role.OPERAND
                : daemon
                        || meta.getAnnotations().containsKey("kubernetes.io/config.mirror")
                        || (ignoredNamespaces.contains(meta.getNamespace())
                            && !asksForDevices(spec))
                    ? Role.FIXTURE
                    : Role.JOB;
    Instant endsAt =
        spec.getActiveDeadlineSeconds() == null || status.getStartTime() == null
            ? null
            : Instant.parse(status.getStartTime()).plusSeconds(spec.getActiveDeadlineSeconds());
    return new Workload(
        meta.getNamespace() + "/" + meta.getName(),
        requireNonNullElse(spec.getNodeName(), ""),
        role,
        endsAt,
        isOfDaemonSet(pod, DEVICE_PLUGIN)
            ? Plugin.DEVICE_PLUGIN
            : isOfDaemonSet(pod, DRA_PLUGIN) ? Plugin.DRA : Plugin.NONE,
        daemon ? null : runOf(pod, status),
        role == Role.JOB
            && spec.getNodeName() == null
            && spec.getSchedulingGates().isEmpty()
            && asksForDevices(spec));
  }

  private static @Nullable JobRun runOf(Pod pod, PodStatus status) {
    ObjectMeta meta = pod.getMetadata();
    String node = pod.getSpec().getNodeName();
    if (node == null || status.getStartTime() == null || !asksForDevices(pod.getSpec())) {
      return null;
    }
    Instant start = Instant.parse(status.getStartTime());
    List<ContainerStateTerminated> ends =
        status.getContainerStatuses().stream()
            .map(ContainerStatus::getState)
            .filter(Objects::nonNull)
            .map(ContainerState::getTerminated)
            .filter(Objects::nonNull)
            .toList();
    JobRun.State state =
        switch (requireNonNullElse(status.getPhase(), "")) {
          case "Succeeded" -> JobRun.State.COMPLETED;
          case "Failed" -> failureOf(pod, ends);
          default -> JobRun.State.RUNNING;
        };
    // The recorder dates the end of one whose containers never ended.
    Instant end =
        state == JobRun.State.RUNNING
            ? null
            : ends.stream()
                .map(ContainerStateTerminated::getFinishedAt)
                .filter(Objects::nonNull)
                .map(Instant::parse)
                .max(Comparator.naturalOrder())
                .orElse(null);
    return new JobRun(
        meta.getNamespace() + "/" + meta.getName(),
        null,
        meta.getNamespace(),
        state,
        node,
        start,
        end);
  }

  private static JobRun.State failureOf(Pod pod, List<ContainerStateTerminated> ends) {
    if (pod.getMetadata().getDeletionTimestamp() != null) {
      return JobRun.State.CANCELLED;
    }
    if ("DeadlineExceeded".equals(pod.getStatus().getReason())) {
      return JobRun.State.TIMED_OUT;
    }
    return ends.stream().anyMatch(end -> "OOMKilled".equals(end.getReason()))
        ? JobRun.State.OUT_OF_MEMORY
        : JobRun.State.FAILED;
  }

  private static boolean isOfDaemonSet(Pod pod, Pattern name) {
    return pod.getMetadata().getOwnerReferences().stream()
        .anyMatch(owner ->
            "DaemonSet".equals(owner.getKind()) && name.matcher(owner.getName()).matches());
  }

  private static boolean asksForDevices(PodSpec spec) {
    return !spec.getResourceClaims().isEmpty()
        || Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
            .filter(container -> container.getResources() != null)
            .flatMap(container -> container.getResources().getLimits().keySet().stream())
            .anyMatch(resource -> resource.contains("/"));
  }
}
