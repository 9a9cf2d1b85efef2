package io.rackmedic.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Released;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class FleetTextTest {
  private static final String HOLDS =
      """
      "holds": [
        {"id": "aaaa1111", "author": "ada", "reason": "RMA 4711", "until": "2026-01-08T00:00:00Z", "onNode": false},
        {"id": "bbbb2222", "author": "root", "reason": "new cable", "until": "2026-01-01T01:00:00Z", "onNode": true}]
      """;

  private static NodeView node(String phase, String guard, String holds) throws MalformedException {
    String finding =
        """
        {"kind": "gpu-lost", "severity": "failed", "device": "%s", "evidence": "", "advice": "Reboot it.", "check": ""}
        """
            .formatted("0000:28:00.0" + " and a long name".repeat(7));
    return Json.read(
        """
        {"name": "gpu1", "up": true, "health": "failed", "simulated": false, "agentVersion": "1",
         "lastReport": "2026-01-01T00:00:00Z", "findings": [%s], "stateId": "cccc3333", %s,
         "care": {
           "treatment": {"id": "t", "ladder": "gpu-reboot", "drains": true, "phase": "%s", "next": 0,
                         "openedAt": "2026-01-01T00:00:00Z", "since": "2026-01-01T00:00:00Z", "ran": ["reboot"],
                         "evidence": [%1$s], "testsPassed": 0, "unproven": false, "heldSinceOrder": false},
           "waitsFor": {"guard": "%s", "reason": "the collector's reason", "needsPerson": false}}}
        """
            .formatted(finding, holds, phase, guard),
        NodeView.class);
  }

  private static String printed(Consumer<FleetText> print) {
    var out = new StringWriter();
    print.accept(new FleetText(new Terminal(new PrintWriter(out, true), false), Instant.EPOCH));
    return out.toString().replaceAll("\\s+", " ");
  }

  @Test
  void aQuarantinedNodeShowsItsHoldsInTheTableInFullAndInCsv() throws MalformedException {
    NodeView node = node("quarantined", "quarantine", HOLDS);
    assertThat(printed(text -> text.fleet(List.of(node))))
        .contains("on hold: RMA 4711, and 1 more hold", "quarantined");
    assertThat(printed(text -> text.node(node)))
        .contains("RMA 4711 (id aaaa1111)", "new cable (set on the node)", "State id cccc3333");
    assertThat(String.join("|", FleetRows.ofNodes(List.of(node)).toList().getLast()))
        .contains("quarantined", "ada until 2026-01-08T00:00:00Z: RMA 4711; root");
  }

  @Test
  void aHealthyNodeOnWhichJobsKeepFailingHasANote() throws MalformedException {
    NodeView node =
        Json.read(
            """
            {"name": "gpu1", "up": true, "health": "healthy", "simulated": false, "agentVersion": "1",
             "lastReport": "2026-01-01T00:00:00Z", "findings": [
               {"kind": "jobs-failing", "severity": "info", "device": "node", "evidence": "", "advice": "", "check": "jobs"}]}
            """,
            NodeView.class);
    assertThat(printed(text -> text.fleet(List.of(node))))
        .contains("The jobs of many users fail on the node");
  }

  @Test
  void theOneHoldOfAnOlderCollectorIsShown() throws MalformedException {
    String hold =
        "\"hold\": {\"author\": \"ada\", \"reason\": \"RMA\", \"until\": \"2026-01-08T00:00:00Z\"}";
    NodeView node = node("quarantined", "quarantine", hold);
    assertThat(printed(text -> text.fleet(List.of(node)))).contains("on hold: RMA;");
  }

  @Test
  void aRebootThatHasNotHelpedIsNotWhatIsToDo() throws MalformedException {
    NodeView node = node("quarantined", "quarantine", HOLDS);
    assertThat(printed(text -> text.node(node)))
        .contains("to do A reboot has not helped")
        .doesNotContain("Reboot it.");
  }

  @Test
  void aNodeThatWaitsForAJobIsNotCalledRepairing() throws MalformedException {
    NodeView node = node("repairing", "jobs", HOLDS);
    assertThat(printed(text -> text.fleet(List.of(node))))
        .contains("repair pending: waiting for jobs to end");
    assertThat(printed(text -> text.node(node)))
        .contains("Waiting for an idle node")
        .doesNotContain("repairing");
  }

  @Test
  void aReleaseSaysWhichHoldsItEndedAndWhichAreLeft() throws MalformedException {
    NodeView node = node("quarantined", "quarantine", HOLDS);
    var ended = List.of(new HoldView("dddd4444", "bob", "a look", Instant.EPOCH, false));
    assertThat(
            printed(text ->
                text.released(new Released(List.of(node), Map.of("gpu1", ended, "gpu2", ended)))))
        .containsSubsequence(
            "ended gpu[1-2], by bob", "still held gpu1, by ada", "--hold aaaa1111", "--here");
  }
}
