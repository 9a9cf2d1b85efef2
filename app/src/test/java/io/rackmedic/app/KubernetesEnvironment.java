package io.rackmedic.app;

import io.rackmedic.collector.scheduler.Kubernetes;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.time.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A real kube-apiserver, with no kubelet. */
final class KubernetesEnvironment implements SchedulerEnvironment {
  static final Path PROGRAMS = Program.CHECKOUT.resolve(".cache/kube/bin");

  private final Path folder;
  private final Program daemons;
  private final Scheduler scheduler;
  private int jobs;

  KubernetesEnvironment(Path folder) throws Exception {
    Prerequisites.programs(
        "openssl",
        PROGRAMS.resolve("kube-apiserver").toString(),
        PROGRAMS.resolve("helm").toString());
    this.folder = folder;
    daemons =
        Program.start(
            folder,
            Map.of(),
            Program.CHECKOUT.resolve("app/src/test/lab/kube.sh"),
            folder,
            PROGRAMS,
            Cluster.freePort(),
            Cluster.freePort(),
            Cluster.freePort());
    try {
      daemons.awaitOutput("ready\n");
      for (String node : List.of("gpu001", "gpu002", "gpu003")) {
        create(
            "{apiVersion: v1, kind: Node, metadata: {name: "
                + node
                + ", labels: {kubernetes.io/os: linux}}}");
      }
    } catch (RuntimeException | AssertionError e) {
      daemons.close();
      throw e;
    }
    scheduler =
        new Kubernetes(
            new Kubernetes.Cluster(
                folder.resolve("collector.kubeconfig"), true, Set.of("kube-system"), Set.of()),
            Clock.SYSTEM);
  }

  String kubectl(Object... arguments) throws Exception {
    return Program.run(
            folder,
            Stream.concat(
                    Stream.of(
                        PROGRAMS.resolve("kubectl"),
                        "--kubeconfig",
                        folder.resolve("kubeconfig"),
                        "--cache-dir",
                        folder.resolve("cache")),
                    Stream.of(arguments))
                .toArray())
        .succeeded()
        .out()
        .strip();
  }

  Program helm(Object... arguments) throws Exception {
    return Program.start(
            folder,
            Map.of(
                "HOME", folder.toString(), "KUBECONFIG", folder.resolve("kubeconfig").toString()),
            Stream.concat(Stream.of(PROGRAMS.resolve("helm")), Stream.of(arguments)).toArray())
        .finish(Duration.ofMinutes(2));
  }

  String field(String object, String path) throws Exception {
    return kubectl("get", object, "--ignore-not-found", "--output=jsonpath={" + path + "}");
  }

  void create(String yaml) throws Exception {
    kubectl(
        "create",
        "--validate=false",
        "--filename",
        Files.writeString(folder.resolve("object.yaml"), "---\n" + yaml));
  }

  /**
   * Makes a running pod.
   *
   * @param owner the kind of its controller
   * @param spec more fields, each followed by a comma
   */
  void runPod(String name, String node, String owner, String spec) throws Exception {
    create(
        "{apiVersion: v1, kind: Pod, metadata: {name: %1$s, labels: {app: %1$s}, ownerReferences: [{apiVersion: apps/v1, kind: %3$s, name: %1$s, uid: %1$s, controller: true}]}, spec: {%4$s nodeName: %2$s, containers: [{name: c, image: none}]}}"
            .formatted(name, node, owner, spec));
    kubectl(
        "patch",
        "pod",
        name,
        "--subresource=status",
        "--patch",
        "{\"status\":{\"phase\":\"Running\",\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}");
  }

  String settings() {
    return "scheduler: kubernetes\nkubernetes: {evict: true, kubeconfig: "
        + folder.resolve("collector.kubeconfig")
        + "}\n";
  }

  @Override
  public Scheduler scheduler() {
    return scheduler;
  }

  @Override
  public String startJob(String node) throws Exception {
    String name = "train" + ++jobs;
    runPod(name, node, "ReplicaSet", "");
    return "default/" + name;
  }

  /** As its kubelet would, once the containers have stopped. */
  @Override
  public void endJob(String id) throws Exception {
    kubectl("delete", "pod", id.replace("default/", ""), "--force", "--grace-period=0");
  }

  /** To cordon a cordoned node changes nothing in the API, so nobody could tell. */
  @Override
  public void drain(String node) throws Exception {
    // A collector may cordon it again in between.
    do {
      resume(node);
    } while (kubectl("cordon", node).contains("already"));
  }

  @Override
  public void resume(String node) throws Exception {
    kubectl("uncordon", node);
  }

  /** As the node controller would, once the kubelet has gone silent. */
  @Override
  public void powerOff(String node) throws Exception {
    setReady(node, "Unknown");
  }

  @Override
  public void powerOn(String node) throws Exception {
    setReady(node, "True");
  }

  private void setReady(String node, String status) throws Exception {
    kubectl(
        "patch",
        "node",
        node,
        "--subresource=status",
        "--patch",
        "{\"status\":{\"conditions\":[{\"type\":\"Ready\",\"status\":\"%s\"}]}}".formatted(status));
  }

  @Override
  public boolean takesJobs(String node) throws Exception {
    return !field("node/" + node, ".spec.unschedulable").equals("true");
  }

  @Override
  public void close() {
    scheduler.close();
    daemons.close();
  }
}
