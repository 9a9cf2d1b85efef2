package io.rackmedic.agent.work;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the kubelet leaves on disk about its pods. */
final class KubeletFiles {
  static final String CHECKPOINT = "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint";

  private static final int MAX_ALLOCATIONS = 512;
  private static final Pattern POD_LOGS = Pattern.compile("([^_]+)_([^_]+)_([^_]+)");

  /** A GPU that the device plugin has given to a container. */
  record Allocation(String gpuUuid, String podUid, Owner.Pod pod) {}

  private KubeletFiles() {}

  /** By the names of its logs: NAMESPACE_POD_UID, and POD_NAMESPACE_CONTAINER-ID.log. */
  static Optional<Owner.Pod> pod(HostFiles files, String uid, @Nullable String containerId) {
    String end = "-" + containerId + ".log";
    String container =
        files.optionalList("/var/log/containers").stream()
            .filter(log -> log.endsWith(end))
            .map(log -> log.substring(log.lastIndexOf('_') + 1, log.length() - end.length()))
            .findFirst()
            .orElse(null);
    return named(files.optionalList("/var/log/pods"), uid, container);
  }

  private static Optional<Owner.Pod> named(
      List<String> podLogs, String uid, @Nullable String container) {
    return podLogs.stream()
        .filter(folder -> folder.endsWith("_" + uid))
        .map(POD_LOGS::matcher)
        .filter(Matcher::matches)
        .findFirst()
        .map(name -> new Owner.Pod(name.group(1), name.group(2), container));
  }

  /** Those in the checkpoint's text, which keeps a pod until well after it has ended. */
  static List<Allocation> allocations(String checkpoint, List<String> podLogs) {
    var all = new ArrayList<Allocation>();
    try {
      for (JsonNode entry : Json.read(checkpoint, JsonNode.class).at("/Data/PodDeviceEntries")) {
        String uid = entry.path("PodUID").asText();
        named(podLogs, uid, entry.path("ContainerName").textValue())
            .ifPresent(pod ->
                gpus(entry.path("DeviceIDs"))
                    .forEach(gpu -> all.add(new Allocation(gpu, uid, pod))));
      }
    } catch (MalformedException e) {
      // Pods with a process on a GPU are found without it.
    }
    return all.stream().distinct().limit(MAX_ALLOCATIONS).toList();
  }

  /** They are listed by NUMA node. A share of a time-sliced GPU is UUID::NUMBER. */
  private static Stream<String> gpus(JsonNode ids) {
    return ids.valueStream()
        .flatMap(JsonNode::valueStream)
        .map(id -> id.asText().replaceFirst("::.*", ""))
        .filter(id -> id.startsWith("GPU-"));
  }

  /** The kubelet removes a pod's cgroup when the pod ends. */
  static boolean isRunning(HostFiles files, String uid) {
    String slice = "-pod" + uid.replace('-', '_') + ".slice";
    return Stream.of("", "burstable", "besteffort")
        .flatMap(quality ->
            quality.isEmpty()
                ? Stream.of("kubepods.slice/kubepods" + slice, "kubepods/pod" + uid)
                : Stream.of(
                    "kubepods.slice/kubepods-" + quality + ".slice/kubepods-" + quality + slice,
                    "kubepods/" + quality + "/pod" + uid))
        .anyMatch(cgroup ->
            files.exists("/sys/fs/cgroup/" + cgroup)
                || files.exists("/sys/fs/cgroup/memory/" + cgroup));
  }
}
