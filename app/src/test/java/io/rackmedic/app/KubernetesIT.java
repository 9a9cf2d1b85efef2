package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.ForeignClaim.Kind;
import io.rackmedic.core.api.ForeignClaim.Owner;
import io.rackmedic.core.api.SchedulerStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real API server, under the Helm chart's role. The nodes' hardware is simulated, and the tests
 * play the kubelet.
 */
class KubernetesIT extends SchedulerContract<KubernetesEnvironment> {
  private static final String PLUGIN_LABEL = "nvidia.com/gpu.deploy.device-plugin";

  @Override
  KubernetesEnvironment open(Path folder) throws Exception {
    return new KubernetesEnvironment(folder);
  }

  private String pluginLabel() throws Exception {
    return environment.field("node/gpu002", ".metadata.labels." + PLUGIN_LABEL.replace(".", "\\."));
  }

  private boolean isEvicted(String pod) throws Exception {
    return !environment.field("pod/" + pod, ".metadata.deletionTimestamp").isEmpty();
  }

  private String condition(String node) throws Exception {
    return environment.field(
        "node/" + node, ".status.conditions[?(@.type==\"RackmedicHealthy\")].status");
  }

  @Test
  void aPodGetsOneEventIsOnRecordAndIsEndedOnlyOnItsNode() throws Exception {
    environment.create(
        "{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {nodeName: gpu001, containers:"
            + " [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 1}}}]}}");
    environment.kubectl(
        "patch",
        "pod",
        "solo",
        "--subresource=status",
        "--patch",
        "{\"status\":{\"phase\":\"Running\",\"startTime\":\"2026-01-01T00:00:00Z\"}}");
    String owned = environment.startJob("gpu001");
    scheduler.noteOnJob("gpu001", "default/solo", "gpu001 has failed");
    scheduler.noteOnJob("gpu001", "default/solo", "again");
    assertThat(
            environment.kubectl(
                "get",
                "events",
                "--field-selector=involvedObject.name=solo",
                "--output=jsonpath={..message}"))
        .isEqualTo("gpu001 has failed");
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(scheduler.jobRuns())
                .extracting(run -> run.id() + " " + run.state().word())
                .contains("default/solo running"));

    assertThat(scheduler.requeue("gpu002", owned, true)).isEqualTo(Scheduler.JobEnd.GONE);
    assertThat(scheduler.requeue("gpu001", "default/solo", false))
        .isEqualTo(Scheduler.JobEnd.NOT_REQUEUEABLE);
    assertThat(isEvicted("solo")).isFalse();
    assertThat(scheduler.requeue("gpu001", owned, false)).isEqualTo(Scheduler.JobEnd.REQUEUED);
    assertThat(scheduler.requeue("gpu001", "default/solo", true))
        .isEqualTo(Scheduler.JobEnd.CANCELLED);
    assertThat(Stream.of("solo", owned.replace("default/", "")))
        .allSatisfy(pod -> assertThat(isEvicted(pod)).isTrue());
    environment.endJob("solo");
    environment.endJob(owned);
  }

  @Tag("full")
  @Test
  void aNodeThatFlapsIsCordonedAndItsPodIsEvictedOnlyWithinItsBudget(@TempDir Path folder)
      throws Exception {
    environment.runPod("serve", "gpu001", "ReplicaSet", "");
    environment.runPod("logs", "gpu001", "DaemonSet", "");
    environment.create(
        "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: serve}, spec:"
            + " {minAvailable: 1, selector: {matchLabels: {app: serve}}}}");
    environment.kubectl(
        "wait", "pdb/serve", "--for=jsonpath={.status.currentHealthy}=1", "--timeout=50s");
    try (var scheduled =
        new ScheduledCluster(folder, environment.settings() + "automation: auto\n")) {
      scheduled.awaitHealthy();
      scheduled.flap(1);
      scheduled.loseThirdNodeToAnAdministrator(environment, false);
      scheduled.awaitGuard("gpu001", "jobs");
      scheduled.awaitGuard("gpu003", "foreign-hold");
      scheduled.assertUntouched();
      assertThat(environment.takesJobs("gpu001")).isFalse();
      assertThat(condition("gpu001")).isEqualTo("False");
      assertThat(isEvicted("serve")).isFalse();

      environment.kubectl("patch", "pdb", "serve", "--patch", "{\"spec\":{\"minAvailable\":0}}");
      await().atMost(Cluster.TIMEOUT).until(() -> isEvicted("serve"));
      scheduled.assertUntouched();
      environment.endJob("serve");
      scheduled.awaitReturned("gpu001");
      assertThat(environment.takesJobs("gpu001")).isTrue();
      await()
          .atMost(Cluster.TIMEOUT)
          .until(() -> environment.takesJobs("gpu002") && condition("gpu001").equals("True"));
      assertThat(environment.takesJobs("gpu003")).isFalse();
      assertThat(isEvicted("logs")).isFalse();
    } finally {
      environment.resume("gpu003");
    }
  }

  @Tag("full")
  @Test
  void theOperandsArePausedForAnApprovedResetAndRestored(@TempDir Path folder) throws Exception {
    environment.kubectl("label", "node", "gpu002", PLUGIN_LABEL + "=true");
    environment.runPod(
        "plugin", "gpu002", "DaemonSet", "nodeSelector: {" + PLUGIN_LABEL + ": 'true'},");
    try (var scheduled = new ScheduledCluster(folder, environment.settings())) {
      scheduled.awaitHealthy();
      Xid.logOn(scheduled.fleet, 119, "train", 2);
      scheduled.awaitGuard("gpu002", "approval");
      scheduled.cluster.client("approve", "gpu002").succeeded();
      scheduled.awaitGuard("gpu002", "operands");
      scheduled.assertUntouched();
      assertThat(pluginLabel()).isEqualTo("paused-for-rackmedic");

      environment.endJob("plugin");
      scheduled.awaitReturned("gpu002");
      assertThat(pluginLabel()).isEqualTo("true");
      assertThat(environment.takesJobs("gpu002")).isTrue();
    } finally {
      environment.kubectl("label", "node", "gpu002", PLUGIN_LABEL + "-");
    }
  }

  private void setUpgradeState(String state) throws Exception {
    environment.kubectl(
        "label", "--overwrite", "node", "gpu003", "nvidia.com/gpu-driver-upgrade-state=" + state);
  }

  @Test
  void aNodeThatWaitsForADriverUpgradeIsCordonedAndStaysSoThroughIt() throws Exception {
    setUpgradeState("upgrade-required");
    assertThat(scheduler.look("gpu003"))
        .extracting(
            SchedulerStatus::takesJobs, seen -> seen.claim().owner(), seen -> seen.claim().kind())
        .containsExactly(true, Owner.GPU_OPERATOR, Kind.PENDING);
    scheduler.drain("gpu003", "ours");
    assertThat(environment.takesJobs("gpu003")).isFalse();

    setUpgradeState("pod-restart-required");
    scheduler.releaseTested("gpu003");
    assertThat(scheduler.look("gpu003"))
        .matches(seen -> seen.drainedByUs() && seen.hasClaim(ForeignClaim::stopsRepairs));

    setUpgradeState("upgrade-done");
    scheduler.releaseTested("gpu003");
    assertThat(environment.takesJobs("gpu003")).isTrue();
  }

  @Test
  void theOperatorsOwnCordonIsNoPersonsAndIsLeftAlone() throws Exception {
    setUpgradeState("upgrade-failed");
    scheduler.drain("gpu003", "ours");
    assertThat(environment.takesJobs("gpu003")).isTrue();

    environment.kubectl(
        "patch",
        "node",
        "gpu003",
        "--field-manager=gpu-operator",
        "--patch",
        "{\"spec\":{\"unschedulable\":true}}");
    scheduler.releaseTested("gpu003");
    assertThat(scheduler.look("gpu003").claim())
        .extracting(ForeignClaim::owner, ForeignClaim::kind, ForeignClaim::blocksJobs)
        .containsExactly(Owner.GPU_OPERATOR, Kind.WORK, true);

    environment.drain("gpu003");
    assertThat(scheduler.look("gpu003").claim().owner()).isEqualTo(Owner.PERSON);
    environment.resume("gpu003");
    setUpgradeState("upgrade-done");
  }

  private void offer(String node, String resources) throws Exception {
    environment.kubectl(
        "patch",
        "node",
        node,
        "--subresource=status",
        "--patch",
        "{\"status\":{\"capacity\":%1$s,\"allocatable\":%1$s,\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}"
            .formatted(resources));
  }

  @Test
  void aCountLeftAtZeroByAMoveToSharingOrDraIsNoOffer() throws Exception {
    environment.create("{apiVersion: v1, kind: Node, metadata: {name: moved}}");
    offer("moved", "{\"nvidia.com/gpu\":\"0\",\"nvidia.com/gpu.shared\":\"32\"}");
    assertThat(scheduler.look("moved").gpusOffered()).isNull();

    offer("moved", "{\"nvidia.com/gpu.shared\":\"0\"}");
    assertThat(scheduler.look("moved").gpusOffered()).isZero();

    environment.runPod("nvidia-dra-driver-gpu-kubelet-plugin", "moved", "DaemonSet", "");
    assertThat(scheduler.look("moved").gpusOffered()).isNull();
    environment.kubectl("delete", "node", "moved");
  }

  @Test
  void theDraOperandsArePausedToo() throws Exception {
    String label = "nvidia.com/gpu.deploy.dra-driver";
    environment.create(
        "{apiVersion: v1, kind: Node, metadata: {name: dra, labels: {" + label + ": 'true'}}}");
    environment.runPod("dra", "dra", "DaemonSet", "nodeSelector: {" + label + ": 'true'},");

    scheduler.pauseOperands("dra", true);

    assertThat(scheduler.look("dra").operands()).isEqualTo(SchedulerStatus.Operands.PAUSING);
    environment.endJob("dra");
    assertThat(scheduler.look("dra").operands()).isEqualTo(SchedulerStatus.Operands.PAUSED);
    environment.kubectl("delete", "node", "dra");
  }

  @Test
  void aPodUnderTwoBudgetsHoldsUpNoOtherAndOneWithNoControllerStays() throws Exception {
    environment.create("{apiVersion: v1, kind: Node, metadata: {name: busy}}");
    for (String pod : List.of("a-twice", "b-owned", "c-plain")) {
      environment.runPod(pod, "busy", "ReplicaSet", "");
    }
    environment.kubectl(
        "patch",
        "pod",
        "b-owned",
        "--type=json",
        "--patch",
        "[{\"op\":\"remove\",\"path\":\"/metadata/ownerReferences/0/controller\"}]");
    for (String budget : List.of("first", "second")) {
      environment.create(
          "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: "
              + budget
              + "}, spec: {minAvailable: 0, selector: {matchLabels: {app: a-twice}}}}");
    }
    scheduler.drain("busy", "ours");

    assertThatIOException()
        .isThrownBy(() -> scheduler.evict("busy"))
        .withMessageContaining("a-twice");

    assertThat(isEvicted("b-owned")).isFalse();
    assertThat(isEvicted("c-plain")).isTrue();
    environment.kubectl("delete", "node", "busy");
  }

  @Test
  void onlyANodeWithGpusNeedsAnAgent() throws Exception {
    environment.kubectl("label", "node", "gpu001", "nvidia.com/gpu.present=true");
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(scheduler.needingAgents(scheduler.lookAtAll(Set.of())))
                .contains("gpu001")
                .doesNotContain("gpu002"));
  }

  @Test
  void theDevicePluginIsRestartedAndItsOfferIsRead() throws Exception {
    environment.runPod(
        "nvdp-nvidia-device-plugin-gpu-feature-discovery", "gpu003", "DaemonSet", "");
    assertThat(scheduler.restartDevicePlugin("gpu003").status())
        .isEqualTo(ActionResult.Status.REFUSED);
    environment.runPod("nvidia-device-plugin-daemonset", "gpu003", "DaemonSet", "");
    assertThat(scheduler.restartDevicePlugin("gpu003").status()).isEqualTo(ActionResult.Status.RAN);
    assertThat(isEvicted("nvidia-device-plugin-daemonset")).isTrue();
    for (int offered : List.of(7, 8)) {
      environment.kubectl(
          "patch",
          "node",
          "gpu003",
          "--subresource=status",
          "--patch",
          "{\"status\":{\"capacity\":{\"nvidia.com/gpu\":\"8\"},\"allocatable\":{\"nvidia.com/gpu\":\"%d\"},\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}"
              .formatted(offered));
      assertThat(scheduler.look("gpu003").gpusOffered()).isEqualTo(offered);
    }
  }

  @Test
  void aPodThatWaitsForAGpuKeepsIdleTestsAway() throws Exception {
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .until(() -> !scheduler.awaitedNodes().test("gpu003"));
    environment.kubectl(
        "run",
        "waiting",
        "--image=none",
        "--overrides={\"spec\": {\"containers\": [{\"name\": \"c\", \"image\": \"none\","
            + " \"resources\": {\"limits\": {\"nvidia.com/gpu\": 99}}}]}}");
    await().atMost(Cluster.TIMEOUT).until(() -> scheduler.awaitedNodes().test("gpu003"));
    environment.endJob("waiting");
    await().atMost(Cluster.TIMEOUT).until(() -> !scheduler.awaitedNodes().test("gpu003"));
  }
}
