package io.rackmedic.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import org.junit.jupiter.api.Test;

class NodeNotesTest {
  private static final String LOST = finding("gpu-lost", "0000:28:00.0");

  private static String finding(String kind, String device) {
    return """
    {"kind": "%s", "severity": "failed", "device": "%s", "evidence": "", "advice": "", "check": ""}
    """
        .formatted(kind, device);
  }

  private static String notes(String findings, String phase, String guard)
      throws MalformedException {
    return NodeNotes.of(
        Json.read(
            """
            {"name": "gpu1", "up": true, "health": "failed", "simulated": false, "agentVersion": "1",
             "lastReport": "2026-01-01T00:00:00Z", "findings": [%s],
             "gpus": [{"pci": "0000:28:00.0", "vendor": "nvidia", "index": 1}],
             "care": {
               "treatment": {"id": "t", "ladder": "reboot", "drains": true, "phase": "%s", "next": 0,
                 "openedAt": "2026-01-01T00:00:00Z", "since": "2026-01-01T00:00:00Z",
                 "testsPassed": 0, "unproven": false, "heldSinceOrder": false},
               "waitsFor": {"guard": "%s", "reason": "the collector's reason", "needsPerson": false}}}
            """
                .formatted(findings, phase, guard),
            NodeView.class));
  }

  @Test
  void theWorstFaultIsNamedAndTheOthersAreCounted() throws MalformedException {
    assertThat(notes(LOST + "," + finding("port-down", "mlx5_0/1"), "draining", "jobs"))
        .isEqualTo(
            "GPU 1 (0000:28:00.0) fell off the bus, and 1 more fault; draining: waiting for jobs to"
                + " end");
  }

  @Test
  void aKindOrAWaitFromANewerCollectorIsShownInItsOwnWords() throws MalformedException {
    assertThat(notes(finding("psu-failed", "psu0"), "proposed", "rollout"))
        .isEqualTo("psu-failed psu0; repair proposed: the collector's reason");
  }
}
