package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.KnownHost;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FileServerIncidentsTest extends HealingTestBase {
  private static final String SETTINGS =
      AUTO
          + """
          treatments: {settle: 10s, probation: 20s, mostOutShare: 100%}
          incidents: {window: 10s}
          labels:
            - {nodes: "n[1-6]", set: {rack: a}}
            - {nodes: "n[7-12]", set: {rack: b}}
          """;

  private static Finding hung(String point) {
    return FakeNode.fault("mount-unresponsive", Severity.FAILED, point);
  }

  @BeforeEach
  void mountEverywhere() {
    open(12, SETTINGS);
    var nas = new KnownHost.KnownMount("nas1", true);
    var lustre = new KnownHost.KnownMount("192.0.2.1@o2ib", true);
    for (FakeNode node : nodes(1, 12)) {
      node.versions.put("nvidia-driver", "580.82.07");
      node.baseline =
          Baseline.EMPTY.withHost(
              new KnownHost(
                  Map.of(), Map.of("/home", nas, "/apps", nas, "/scratch", lustre), Set.of()));
    }
    seconds(2);
  }

  private List<String> shared() {
    return incidents().stream().map(view -> view.incident().shared()).toList();
  }

  @Test
  void aServerThatIsDownIsOneIncidentAndDrainsNobody() {
    for (FakeNode node : nodes(1, 11)) {
      node.has(hung("/home"), hung("/apps"));
      seconds(node.name.equals("n4") ? 5 : 0);
    }
    // Longer than other incidents take in nodes.
    seconds(160);
    node(12).has(FakeNode.fault("mount-missing", Severity.FAILED, "/home"));
    seconds(65);

    assertThat(shared()).containsExactly("file server nas1");
    assertThat(incidents().getFirst().nodes()).hasSize(12);
    assertThat(queue.drains).isEmpty();

    nodes(1, 12).forEach(FakeNode::recover);
    seconds(10);
    assertThat(incidents()).isEmpty();
    assertThat(nodes(1, 12)).allSatisfy(node -> assertThat(node.phase()).isNull());
  }

  @Test
  void aRackThatLosesTheServerIsNamedInItsPlace() {
    nodes(1, 6).forEach(node -> node.has(hung("/scratch")));
    seconds(10);
    assertThat(shared()).containsExactly("rack a");
  }

  @Test
  void oneNodesHangDrainsItUntilTheMountAnswers() {
    n1.has(hung("/scratch"));
    seconds(50);
    assertThat(queue.drains).isEmpty();
    seconds(20);
    assertThat(queue.drains).hasSize(1);

    n1.recover();
    untilBack(n1);
    assertThat(harness.repairs()).isEmpty();
  }

  @Test
  void theGpuDriverIsNotBlamedForTheHostsFaults() {
    nodes(4, 9)
        .forEach(node -> node.has(FakeNode.fault("filesystem-read-only", Severity.FAILED, "/")));
    seconds(10);
    assertThat(shared()).containsExactly("nothing that is known");
  }
}
