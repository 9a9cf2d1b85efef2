package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.rma.Rmas;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Part;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReplacementsTest extends HealingTestBase {
  private Rma rma(String... devices) {
    try (var archive = new HistoryReader(harness.database)) {
      return Rmas.of(
          harness.fleet.node("n1").orElseThrow(),
          List.of(devices),
          archive,
          archive.capture("n1"),
          harness.now());
    }
  }

  @Test
  void aLostGpuOnADeadNodeIsNamedAndItsSwapIsNotedAtTheReturn() {
    open(2, AUTO + "treatments: {settle: 10s, reboots: true}\n");
    n1.gpuSerial = "OLD-1";
    n1.baseline =
        new Baseline(0, Set.of(FakeNode.GPU), Map.of(), Set.of(), Map.of())
            .withKnownGpus(
                Map.of(FakeNode.GPU, new Baseline.KnownGpu("GPU-1", "OLD-1", 3, "SXM3")));
    seconds(1);
    n1.gpuSerial = null;
    n1.gpuUuid = null;
    n1.has(FakeNode.LOST);
    until(n1, Treatment.Phase.QUARANTINED);
    n1.crash();
    command(n1, new Input.Ticketed("ada", "CASE-7", List.of()));
    restart();

    Rma rma = rma();
    assertThat(rma.parts())
        .containsExactly(
            new Part(FakeNode.GPU, "GPU", null, "OLD-1", "GPU-1", null, "module 3, slot SXM3"));
    assertThat(rma.history())
        .anyMatch(
            entry -> entry.repair() != null && entry.repair().action() instanceof Action.Reboot);
    assertThat(rma.captureAt()).isNotNull();
    assertThat(rma("OLD-1").parts()).isEqualTo(rma.parts());
    assertThatThrownBy(() -> rma("mlx5_9")).hasMessageContaining("n1 has no mlx5_9");
    assertThat(Rmas.waiting(harness.fleet.nodes()).waiting())
        .extracting(Rma.Waiting::ticket)
        .containsExactly("CASE-7");
    assertThat(n1.care().page()).isNull();

    n1.gpuSerial = "NEW-2";
    n1.gpuUuid = "GPU-new";
    n1.findings.clear();
    n1.connect();
    seconds(2);
    command(n1, new Input.Returned("ada", false));
    untilBack(n1);

    String swap = "the GPU at " + FakeNode.GPU + " was OLD-1 and is now NEW-2";
    assertThat(n1.history(HistoryEntry.Type.PART_REPLACED)).containsExactly(swap);
    assertThat(n1.history(HistoryEntry.Type.TICKET))
        .endsWith("CASE-7, at the return: " + swap, "CASE-7 is closed: the node is back");
    assertThat(n1.care().ticket()).isNull();
  }

  @Test
  void aTicketDrainsANodeThatIsInServiceAndSaysIfNothingWasReplaced() {
    open(2, "");
    command(n1, new Input.Ticketed("ada", "CASE-8", List.of("mlx5_1")));
    seconds(2);
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(Rmas.waiting(harness.fleet.nodes()).waiting())
        .flatExtracting(Rma.Waiting::parts)
        .extracting(Part::device)
        .containsExactly("mlx5_1/1");

    command(n1, new Input.Returned("ada", true));
    assertThat(n1.history(HistoryEntry.Type.TICKET))
        .contains("CASE-8, at the return: no GPU, adapter or cable is seen to be new");
  }
}
