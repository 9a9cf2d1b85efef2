package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.topology.Topology;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.runtime.settings.ProfileFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CensusTest extends FleetTestBase {
  private final Map<String, FleetHarness.Node> nodes = new HashMap<>();

  private void report(String hostlist, int gpuCount, int lastRate, String driver) {
    List<Gpu> gpus =
        IntStream.range(0, gpuCount)
            .mapToObj(index ->
                new Gpu(
                    "gpu" + index,
                    "nvidia",
                    "H100",
                    "sm_90",
                    null,
                    null,
                    null,
                    index,
                    null,
                    "nvidia"))
            .toList();
    var inventory =
        new Inventory(
            gpus,
            List.of(FakeFabric.port(0, "ACTIVE", 400), FakeFabric.port(1, "ACTIVE", lastRate)),
            Map.of("nvidia-driver", driver),
            new Traits(
                gpus.stream().map(Gpu::pci).collect(Collectors.toSet()),
                true,
                Map.of(),
                Set.of(),
                Map.of()));
    for (String name : Hostlist.expand(hostlist)) {
      nodes
          .computeIfAbsent(name, harness::connect)
          .say(
              new AgentMessage.Report(
                  harness.uptimeMillis,
                  new NodeReport(
                      List.of(),
                      List.of(),
                      inventory,
                      Baseline.EMPTY,
                      List.of(),
                      Map.of(),
                      null,
                      false,
                      null,
                      null)));
    }
  }

  private List<String> findings() {
    return harness.fleet.view().all().stream()
        .flatMap(entry ->
            entry.view().findings().stream()
                .map(finding ->
                    entry.view().name()
                        + " "
                        + finding.shownSeverity().word()
                        + " "
                        + finding.title()))
        .toList();
  }

  @Test
  void theOddOneIsNamedUntilItIsMendedOrAccepted() {
    report("n[1-9]", 8, 400, "550");
    report("seven", 7, 400, "550");
    report("slow", 8, 200, "550");
    report("newer", 8, 400, "580");
    harness.run(10);
    assertThat(findings()).as("one look is not enough").isEmpty();
    harness.run(10);
    assertThat(findings())
        .containsExactly(
            "newer info odd-one-out gpu.driver",
            "seven degraded odd-one-out gpu.count",
            "slow degraded odd-one-out rdma.rate");
    assertThat(harness.view("slow").findings().getFirst().evidence())
        .isEqualTo(
            "it has 1 x 400 Gb/s, 1 x 200 Gb/s (mlx5_1/1), where 11 of 12 nodes of its hardware"
                + " have 2 x 400 Gb/s");
    assertThat(harness.repairs()).isEmpty();

    report("slow", 8, 400, "550");
    harness.fleet.command(Set.of("seven"), new Input.Accepted("ops"));
    harness.run(30);
    assertThat(findings()).containsExactly("newer info odd-one-out gpu.driver");
    report("seven", 6, 400, "550");
    harness.run(30);
    assertThat(findings())
        .as("only seven was accepted")
        .contains("seven degraded odd-one-out gpu.count");
  }

  @Test
  void itTakesAClearMajorityAndANodeThatHasFinishedBooting() {
    report("a[1-2]", 8, 400, "550");
    report("b1", 7, 400, "550");
    harness.run(30);
    report("a[3-4]", 8, 400, "550");
    report("b2", 7, 400, "550");
    harness.run(30);
    assertThat(findings()).isEmpty();

    harness.uptimeMillis = 60_000;
    report("a[5-9]", 8, 400, "550");
    harness.run(30);
    assertThat(findings()).isEmpty();
  }

  @Test
  void anAssignedProfileAppliesByHostlistOrLabel() {
    Profile profile = ProfileFile.parse("p", "gpu: {driver: '>= 560'}\npython: {torch: '>= 2.4'}");
    harness.policy =
        new Policy(
            new Site(
                Automation.AUTO,
                List.of(),
                List.of(new Site.Labelling(Set.of("b"), Map.of("pool", "train"))),
                List.of(
                    new Site.Assignment(Set.of("a"), Map.of(), profile),
                    new Site.Assignment(Set.of(), Map.of("pool", "train"), profile)),
                Topology.UNKNOWN),
            Limits.DEFAULT,
            HealingConfig.DEFAULT);
    harness.start();
    report("a,b,c", 8, 400, "550");
    harness.run(20);
    assertThat(findings())
        .containsExactly(
            "a degraded profile-unmet gpu.driver", "b degraded profile-unmet gpu.driver");
    report("a", 8, 400, "570");
    harness.run(10);
    assertThat(harness.view("a").health())
        .as("its packages were not surveyed")
        .isEqualTo(Health.UNKNOWN);
  }
}
