package io.rackmedic.app;

import static io.rackmedic.app.Vm.left;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both images and the chart on a real cluster, whose one node is a VM with Soft-RoCE. */
@Tag("full")
class KubeletIT {
  private record Request(String what, Instant at) {}

  @Test
  void theChartsPodsHealAFlappingNode(@TempDir Path folder) throws Exception {
    Prerequisites.programs(
        "buildah", "debootstrap", "containerd", "runc", "iptables", "dnsmasq", "systemd-run");
    Prerequisites.file(Path.of("/bin/busybox"));
    Prerequisites.file(Path.of("/usr/lib/cni/ptp"));
    Prerequisites.file(KubernetesEnvironment.PROGRAMS.resolve("kubelet"));

    Vm.run(
        folder,
        "cluster.sh",
        "kubelet.sh",
        Map.of(
            "DIST",
            Packages.find("agent", ".tar.gz").getParent().toString(),
            "KUBE_PROGRAMS",
            KubernetesEnvironment.PROGRAMS.toString(),
            "CLUSTER",
            Vm.FOLDER.resolve("cluster").toString()));

    List<HistoryEntry> history =
        Json.read(left("history.json"), HistoryEntry.Page.class).history().reversed();
    history.forEach(entry -> System.out.println(entry.type() + " " + entry.summary()));
    assertThePodsRanOnce();
    assertTheDriverWasReloaded(history);
    assertTheOrder(history);
    assertTheNodeIsBack();
  }

  private static void assertThePodsRanOnce() throws Exception {
    JsonNode pods = json("pods.json").path("items");
    assertThat(pods)
        .extracting(pod -> pod.at("/status/containerStatuses/0"))
        .allSatisfy(container -> assertThat(container.get("restartCount").asInt()).isZero())
        .extracting(container -> container.get("image").asText())
        .containsExactly("localhost/rackmedic-agent:test", "localhost/rackmedic-collector:test");
    assertThat(left("agent-cgroup.txt"))
        .as("the agent is within the limits of its pod")
        .contains("/pod" + pods.at("/0/metadata/uid").asText() + "/");
    assertThat(left("left-behind.txt")).as("the agent ends with its pod").isEmpty();
  }

  private static void assertTheDriverWasReloaded(List<HistoryEntry> history) throws Exception {
    assertThat(history)
        .extracting(HistoryEntry::type)
        .containsSubsequence(
            "enrolled",
            "flapped",
            "draining",
            "repair-ordered",
            "test-ended",
            "probation",
            "repair-ended",
            "returned");
    assertThat(Json.read(left("repairs.json"), Repair.Page.class).repairs())
        // Soft-RoCE has no InfiniBand port to reset.
        .filteredOn(repair -> repair.outcome() != Outcome.REFUSED)
        .singleElement()
        .satisfies(reload -> {
          assertThat(reload.outcome()).isEqualTo(Outcome.REPAIRED);
          assertThat(reload.steps())
              .extracting(Step::command)
              .containsSubsequence("rmmod rdma_rxe", "modprobe rdma_rxe");
        });
    assertThat(Texts.words(left("after.txt")).getFirst())
        .as("the index of rxe0")
        .isNotEqualTo(Texts.words(left("before.txt")).getFirst());
    assertThat(history)
        .filteredOn(entry -> entry.test() != null && entry.test().verdict() == TestVerdict.PASSED)
        .extracting(entry -> entry.test().device())
        .contains("rxe0/1", "rxe1/1");
  }

  /** As the API server, the job and the kernel tell it. */
  private static void assertTheOrder(List<HistoryEntry> history) throws Exception {
    JsonNode job = json("job-before.json").at("/items/0");
    String name = job.at("/metadata/name").asText();
    List<Request> requests = requests();
    assertThat(requests)
        .extracting(Request::what)
        .containsExactly("cordon", "evict " + name, "remove " + name, "uncordon");

    List<String> lines = left("job.txt").lines().toList();
    assertThat(lines).hasSize(3);
    assertThat(lines.get(0)).endsWith(" started " + name);
    assertThat(lines.get(1)).endsWith(" stopped " + name);
    assertThat(lines.get(2)).contains(" started ").doesNotContain(name);

    List<Instant> unloads = times("kernel.txt", "rdma_rxe: unloaded");
    assertThat(unloads).hasSize(1);
    Instant probation =
        history.stream().filter(entry -> entry.type().equals("probation")).toList().getLast().at();
    // Only the requests are on a clock other than the VM's, and seconds from their neighbours.
    assertThat(
            List.of(
                requests.get(1).at(),
                times("job.txt", "stopped").getFirst(),
                unloads.getFirst(),
                times("kernel.txt", "rdma_rxe: loaded").getLast(),
                probation,
                requests.getLast().at()))
        .as("eviction, the job's end, unload, load, probation, uncordon")
        .isSorted();
    assertThat(times("job.txt", "started").getLast()).isAfter(probation);
  }

  private static void assertTheNodeIsBack() throws Exception {
    JsonNode node = json("node.json");
    assertThat(node.at("/spec/unschedulable").asBoolean()).isFalse();
    assertThat(node.at("/metadata/annotations").has("rackmedic.io/cordoned")).isFalse();
    assertThat(node.at("/status/conditions"))
        .filteredOn(condition -> condition.get("status").asText().equals("True"))
        .extracting(condition -> condition.get("type").asText())
        .containsExactlyInAnyOrder("Ready", "RackmedicHealthy");
    assertThat(left("status.txt")).containsPattern("gpu001 +healthy +up");
  }

  /** The first of each request of the collector and the kubelet that the API server granted. */
  private static List<Request> requests() throws Exception {
    var requests = new ArrayList<Request>();
    for (String line : left("audit.log").lines().toList()) {
      JsonNode event = Json.read(line, JsonNode.class);
      String name = event.at("/objectRef/name").asText();
      JsonNode unschedulable = event.at("/requestObject/spec/unschedulable");
      String what;
      if (event.at("/responseStatus/code").asInt() >= 300) {
        continue;
      } else if (unschedulable.isBoolean()) {
        what = unschedulable.asBoolean() ? "cordon" : "uncordon";
      } else if (event.at("/objectRef/subresource").asText().equals("eviction")) {
        what = "evict " + name;
      } else if (event.get("verb").asText().equals("delete")) {
        what = "remove " + name;
      } else {
        continue;
      }
      if (requests.stream().noneMatch(earlier -> earlier.what().equals(what))) {
        requests.add(
            new Request(what, Instant.parse(event.get("requestReceivedTimestamp").asText())));
      }
    }
    return requests;
  }

  /** Of the lines that hold the text, in a file whose lines begin with Unix times. */
  private static List<Instant> times(String file, String text) throws Exception {
    return left(file)
        .lines()
        .filter(line -> line.contains(text))
        .map(line -> Double.parseDouble(Texts.words(line).getFirst()))
        .map(seconds -> Instant.ofEpochMilli(Math.round(seconds * 1000)))
        .toList();
  }

  private static JsonNode json(String file) throws Exception {
    return Json.read(left(file), JsonNode.class);
  }
}
