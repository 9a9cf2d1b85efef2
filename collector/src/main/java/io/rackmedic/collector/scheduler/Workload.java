package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The little that is kept of a pod.
 *
 * @param id as {@code NAMESPACE/NAME}
 */
record Workload(String id, String node, Role role, @Nullable Instant endsAt, Plugin plugin) {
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
            : isOfDaemonSet(pod, DRA_PLUGIN) ? Plugin.DRA : Plugin.NONE);
  }

  private static boolean isOfDaemonSet(Pod pod, Pattern name) {
    return pod.getMetadata().getOwnerReferences().stream()
        .anyMatch(owner ->
            "DaemonSet".equals(owner.getKind()) && name.matcher(owner.getName()).matches());
  }

  private static boolean asksForDevices(PodSpec spec) {
    return !spec.getResourceClaims().isEmpty()
        || spec.getContainers().stream()
            .filter(container -> container.getResources() != null)
            .flatMap(container -> container.getResources().getLimits().keySet().stream())
            .anyMatch(resource -> resource.contains("/"));
  }
}
