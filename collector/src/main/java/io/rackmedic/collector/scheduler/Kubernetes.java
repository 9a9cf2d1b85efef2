package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Kubernetes, through its API. Each change names the version of the node that it was decided on, so
 * none overwrites another's.
 */
public final class Kubernetes implements Scheduler {
  private static final int DEADLINE_MILLIS = 15_000;
  private static final long PAGE = 500;
  private static final int TRIES = 3;

  /**
   * The site's say.
   *
   * @param kubeconfig null for the pod's service account, or the usual file
   * @param evict whether a treatment may evict pods, within their disruption budgets
   * @param ignoredNamespaces whose pods are not waited for, unless they ask for a device
   * @param withoutAgent the nodes with GPUs that are meant to have no agent
   */
  public record Cluster(
      @Nullable Path kubeconfig,
      boolean evict,
      Set<String> ignoredNamespaces,
      Set<String> withoutAgent) {}

  private final Cluster cluster;
  private final Clock clock;
  private final KubernetesClient client;
  private final KubePods podActions;
  private final ObjectCache<Node, KubeNode> nodes;
  private final ObjectCache<Pod, Workload> pods;

  public Kubernetes(Cluster cluster, Clock clock) {
    this.cluster = cluster;
    this.clock = clock;
    try {
      Config config =
          cluster.kubeconfig() == null
              ? Config.autoConfigure(null)
              : Config.fromKubeconfig(cluster.kubeconfig().toFile());
      config.setRequestTimeout(DEADLINE_MILLIS);
      config.setConnectionTimeout(DEADLINE_MILLIS);
      // The reconciler comes again by itself, and a budget's refusal is an answer.
      config.setRequestRetryBackoffLimit(0);
      config.setUserAgent(KubeNode.MANAGER);
      client = new KubernetesClientBuilder().withConfig(config).build();
    } catch (RuntimeException e) {
      throw new BadInputException(
          "Cannot use the kubeconfig "
              + requireNonNullElse(cluster.kubeconfig(), "")
              + ": "
              + Texts.reason(e)
              + ".",
          e);
    }
    podActions = new KubePods(client, clock);
    nodes =
        new ObjectCache<>(
            () -> client.nodes().withLimit(PAGE).runnableInformer(0),
            Node.class,
            client,
            KubeNode::of,
            clock);
    pods =
        new ObjectCache<>(
            () -> client.pods().inAnyNamespace().withLimit(PAGE).runnableInformer(0),
            Pod.class,
            client,
            pod -> Workload.of(pod, cluster.ignoredNamespaces()),
            clock);
  }

  private static <T> T ask(Supplier<T> call) throws IOException {
    try {
      return call.get();
    } catch (KubernetesClientException e) {
      throw new IOException(
          e.getStatus() != null && e.getStatus().getMessage() != null
              ? e.getStatus().getMessage()
              : Texts.reason(e),
          null);
    }
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException {
    // A watch can look alive long after the server has gone.
    var _ = ask(() -> client.nodes().list(new ListOptionsBuilder().withLimit(1L).build()));
    Map<String, List<Workload>> byNode =
        pods.all().values().stream().collect(Collectors.groupingBy(Workload::node));
    var statuses = new HashMap<String, SchedulerStatus>();
    nodes
        .all()
        .forEach(
            (name, node) -> statuses.put(name, node.status(byNode.getOrDefault(name, List.of()))));
    for (String name : closely) {
      statuses.put(name, look(name));
    }
    return statuses;
  }

  @Override
  public SchedulerStatus look(String name) throws IOException {
    Optional<Node> node = get(name);
    return node.isEmpty()
        ? SchedulerStatus.ABSENT
        : KubeNode.of(node.get())
            .status(
                podsOn(name).stream()
                    .map(pod -> Workload.of(pod, cluster.ignoredNamespaces()))
                    .toList());
  }

  @Override
  public Set<String> needingAgents(Map<String, SchedulerStatus> all) throws IOException {
    return nodes.all().entrySet().stream()
        .filter(
            each -> each.getValue().hasGpus() && !cluster.withoutAgent().contains(each.getKey()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private Optional<Node> get(String name) throws IOException {
    return ask(() -> Optional.ofNullable(client.nodes().withName(name).get()));
  }

  private List<Pod> podsOn(String name) throws IOException {
    return ask(
        () -> client.pods().inAnyNamespace().withField("spec.nodeName", name).list().getItems());
  }

  /** A merge patch, where null removes a key. */
  private record Change(
      Map<String, @Nullable String> annotations,
      Map<String, @Nullable String> labels,
      Map<String, Boolean> spec) {}

  private void change(String name, Function<Node, Optional<Change>> decide) throws IOException {
    for (int tries = 1; ; tries++) {
      Optional<Node> node = get(name);
      Optional<Change> change = node.flatMap(decide);
      if (change.isEmpty()) {
        return;
      }
      ObjectNode patch = JsonNodeFactory.instance.objectNode();
      ObjectNode metadata =
          patch
              .putObject("metadata")
              .put("resourceVersion", node.orElseThrow().getMetadata().getResourceVersion());
      change.get().annotations().forEach(metadata.putObject("annotations")::put);
      change.get().labels().forEach(metadata.putObject("labels")::put);
      change.get().spec().forEach(patch.putObject("spec")::put);
      boolean last = tries == TRIES;
      if (ask(() -> patched(name, patch.toString(), last))) {
        return;
      }
    }
  }

  /**
   * False if the node has changed since it was read, as it does with each report of its kubelet.
   */
  private boolean patched(String name, String patch, boolean last) {
    try {
      client
          .nodes()
          .withName(name)
          .patch(
              new PatchContext.Builder()
                  .withPatchType(PatchType.JSON_MERGE)
                  .withFieldManager(KubeNode.MANAGER)
                  .build(),
              patch);
      return true;
    } catch (KubernetesClientException e) {
      if (e.getCode() != 409 || last) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void drain(String name, String reason) throws IOException {
    String text = Texts.printable(Texts.clip(reason, 200));
    change(
        name,
        node ->
            Optional.of(KubeNode.of(node))
                .filter(seen ->
                    !seen.isInOtherHands()
                        && !(seen.cordonedByUs()
                            && text.equals(
                                node.getMetadata().getAnnotations().get(KubeNode.ANNOTATION))))
                .map(_ ->
                    new Change(
                        Collections.singletonMap(KubeNode.ANNOTATION, text),
                        Collections.emptyMap(),
                        Map.of("unschedulable", true))));
  }

  @Override
  public void release(String name) throws IOException {
    change(
        name,
        node ->
            Optional.of(KubeNode.of(node))
                .filter(seen -> seen.cordonedByUs() && !seen.isInOtherHands())
                .map(_ ->
                    new Change(
                        Collections.<String, @Nullable String>singletonMap(
                            KubeNode.ANNOTATION, null),
                        Collections.emptyMap(),
                        Map.of("unschedulable", false))));
  }

  /** The labels themselves say what is to be restored, so no crash can lose that. */
  @Override
  public void pauseOperands(String name, boolean paused) throws IOException {
    change(
        name,
        node -> {
          var labels = new HashMap<String, @Nullable String>();
          Workload.OPERAND_LABELS.stream()
              .filter(label ->
                  (paused ? "true" : KubeNode.PAUSED)
                      .equals(node.getMetadata().getLabels().get(label)))
              .forEach(label -> labels.put(label, paused ? KubeNode.PAUSED : "true"));
          return labels.isEmpty()
              ? Optional.empty()
              : Optional.of(new Change(Collections.emptyMap(), labels, Map.of()));
        });
  }

  /** A pod with no controller would be gone for good, so it is only waited for. */
  @Override
  public void evict(String name) throws IOException {
    if (!cluster.evict()
        || get(name)
            .map(KubeNode::of)
            .filter(node -> node.cordonedByUs() && !node.isInOtherHands())
            .isEmpty()) {
      return;
    }
    IOException problem = null;
    for (Pod pod : podsOn(name)) {
      if (Workload.of(pod, cluster.ignoredNamespaces()).role() == Workload.Role.JOB
          && KubePods.hasController(pod)
          && pod.getMetadata().getDeletionTimestamp() == null) {
        try {
          var _ = ask(() -> podActions.evict(pod));
        } catch (IOException e) {
          // As for a pod under two disruption budgets. The others can still go.
          problem =
              new IOException(
                  "cannot evict " + pod.getMetadata().getName() + ": " + e.getMessage(), null);
        }
      }
    }
    if (problem != null) {
      throw problem;
    }
  }

  @Override
  public void noteOnJob(String node, String job, String text) throws IOException {
    var _ = ask(() -> podActions.note(node, job, text));
  }

  @Override
  public JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    return ask(() -> podActions.requeue(node, job, orCancel));
  }

  /** Where a pod would fit is the scheduler's to say, so one that waits may want any node. */
  @Override
  public Predicate<String> awaitedNodes() throws IOException {
    boolean any = pods.all().values().stream().anyMatch(Workload::awaitsNode);
    return _ -> any;
  }

  @Override
  public List<JobRun> jobRuns() throws IOException {
    return pods.all().values().stream().flatMap(pod -> Stream.ofNullable(pod.run())).toList();
  }

  @Override
  public void publish(String name, Health health, String summary) throws IOException {
    String status =
        health == Health.HEALTHY ? "True" : health == Health.UNKNOWN ? "Unknown" : "False";
    String message = health.word() + (summary.isEmpty() ? "" : ": " + Texts.printable(summary));
    KubeNode known = nodes.all().get(name);
    if (known == null || !known.condition().equals(status + message)) {
      String now = clock.now().truncatedTo(ChronoUnit.SECONDS).toString();
      var condition =
          new HashMap<>(
              Map.of(
                  "type",
                  KubeNode.CONDITION,
                  "status",
                  status,
                  "reason",
                  health.name().charAt(0) + health.word().substring(1),
                  "message",
                  message,
                  "lastHeartbeatTime",
                  now));
      if (known == null || !known.condition().startsWith(status)) {
        condition.put("lastTransitionTime", now);
      }
      var _ =
          ask(() ->
              client
                  .nodes()
                  .withName(name)
                  .subresource("status")
                  .patch(
                      PatchContext.of(PatchType.STRATEGIC_MERGE),
                      Json.write(Map.of("status", Map.of("conditions", List.of(condition))))));
    }
  }

  /** NVIDIA's plugin never marks a GPU healthy again by itself. Its DaemonSet starts another. */
  @Override
  public ActionResult restartDevicePlugin(String name) throws IOException {
    var steps = new ArrayList<Step>();
    for (Pod pod : podsOn(name)) {
      ObjectMeta meta = pod.getMetadata();
      if (Workload.of(pod, Set.of()).plugin() == Workload.Plugin.DEVICE_PLUGIN) {
        var _ =
            ask(() ->
                client.pods().inNamespace(meta.getNamespace()).withName(meta.getName()).delete());
        steps.add(new Step("delete pod " + meta.getNamespace() + "/" + meta.getName(), 0, ""));
      }
    }
    return steps.isEmpty()
        ? ActionResult.refused("no DaemonSet has a pod of NVIDIA's device plugin on the node")
        : ActionResult.ran(steps);
  }

  @Override
  public void close() {
    nodes.close();
    pods.close();
    client.close();
  }
}
