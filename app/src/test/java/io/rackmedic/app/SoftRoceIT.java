package io.rackmedic.app;

import static io.rackmedic.app.Vm.left;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real agent on a real kernel with Soft-RoCE, in a VM. */
@Tag("full")
class SoftRoceIT {

  private static List<TestResult> results(String file) throws Exception {
    return Json.read(left(file), TestRun.class).results().stream()
        .map(TestRun.Entry::result)
        .toList();
  }

  @Test
  void twoAgentsRunRealPerftestAndFailWithTheLinkDown(@TempDir Path folder) throws Exception {
    Vm.run(folder, "link-test.sh", Map.of());
    assertThat(results("passed.json"))
        .extracting(TestResult::device)
        .containsExactlyInAnyOrder("rxe0/1", "rxe1/1");
    assertThat(results("passed.json"))
        .allSatisfy(result -> {
          assertThat(result.verdict()).isEqualTo(TestVerdict.PASSED);
          assertThat(result.facts()).containsEntry("path", "cable");
          assertThat(result.figures())
              .containsKeys("writeGbps", "readGbps", "writeLatencyUsec", "readLatencyUsec")
              .allSatisfy((_, value) -> assertThat(value).isPositive());
        });
    assertThat(results("cut.json"))
        .extracting(TestResult::verdict, TestResult::summary)
        .contains(tuple(TestVerdict.FAILED, "the port is DOWN"));
    assertThat(results("down.json"))
        .extracting(TestResult::verdict, TestResult::summary)
        .containsExactly(tuple(TestVerdict.FAILED, "the port is DOWN"));
    assertThat(left("down.prom"))
        .contains("rackmedic_finding{node=\"a\",kind=\"link-test-failed\",device=\"rxe0/1\"");
    assertThat(left("left-behind.txt")).isEmpty();
  }

  @Test
  void aRealKernelAnnouncesEachKindOfChangeAndNothingOfOursBlocksAnUnload(@TempDir Path folder)
      throws Exception {
    String classes =
        Stream.of(
                "app/target/test-classes",
                "agent/target/classes",
                "runtime/target/classes",
                "core/target/classes")
            .map(part -> Program.CHECKOUT.resolve(part).toString())
            .collect(Collectors.joining(File.pathSeparator));

    Vm.run(folder, "events.sh", Map.of("CLASSES", classes));

    assertThat(left("announced.txt").lines())
        .containsExactly("DEVICE_NODES", "INTERFACES", "MODULES", "DEVICES");
  }

  @Test
  void realLinksModulesAndDeviceNodesAreReportedAndRepaired(@TempDir Path folder) throws Exception {
    Vm.run(folder, "soft-roce.sh", Map.of());
    String active = "rackmedic_rdma_port_active{node=\"vm\",device=\"rxe0\",port=\"1\"} ";
    String loaded = "rackmedic_module_loaded{node=\"vm\",module=\"ib_umad\"} ";
    assertThat(left("healthy.prom"))
        .contains(active + 1, loaded + 1)
        .doesNotContain("rackmedic_finding{");
    assertThat(left("link-down.prom"))
        .contains(
            active + 0,
            "state=\"DOWN\",physical_state=\"Disabled\"",
            "state=\"DOWN\",physical_state=\"Polling\"");
    assertThat(left("link-up.prom")).contains(active + 1);
    assertThat(left("check.json"))
        .as("a line from user space is no Xid")
        .contains("\"healthy\"")
        .doesNotContain("gpu-xid");
    assertThat(left("uverbs0.txt")).matches("character special file (\\d+:\\d+) 666 \\1\n");
    assertThat(left("unloaded.prom")).contains(loaded + 0);
    assertThat(left("reloaded.prom")).contains(loaded + 1);
    assertThat(left("modules.txt")).contains("ib_umad ");
    List<Repair> repairs = Json.read(left("repairs.json"), Repair.Page.class).repairs();
    assertThat(repairs.getFirst().steps()).containsExactly(new Step("modprobe ib_umad", 0, ""));
    assertThat(repairs.get(1).detail()).isEqualTo("someone unloaded ib_umad less than 20s ago");
  }

  @Test
  void realFlapsLeadToARealReloadARealPerftestAndRelease(@TempDir Path folder) throws Exception {
    Vm.run(folder, "heal.sh", Map.of());
    List<HistoryEntry> history =
        Json.read(left("history.json"), HistoryEntry.Page.class).history().reversed();
    history.forEach(entry -> System.out.println(entry.type() + " " + entry.summary()));
    assertThat(history)
        .extracting(HistoryEntry::type)
        .containsSubsequence(
            "flapped",
            "draining",
            "repair-ordered",
            "test-ended",
            "probation",
            "repair-ended",
            "returned");
    // On a busy host the first test may not be able to tell, and is repeated.
    assertThat(history)
        .filteredOn(entry -> entry.test() != null && entry.test().verdict() == TestVerdict.PASSED)
        .extracting(entry -> entry.test().device())
        .contains("rxe0/1", "rxe1/1");
    Repair reload = Json.read(left("repairs.json"), Repair.Page.class).repairs().getFirst();
    assertThat(reload.outcome()).isEqualTo(Outcome.REPAIRED);
    assertThat(reload.steps())
        .extracting(Step::command)
        .containsSubsequence("rmmod rdma_rxe", "modprobe rdma_rxe");
    assertThat(Texts.words(left("after.txt")).getFirst())
        .isNotEqualTo(Texts.words(left("before.txt")).getFirst());
  }
}
