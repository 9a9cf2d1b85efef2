package io.rackmedic.collector.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeDocumentsTest {
  private static final String ALERT =
      """
      {"kind": "outside-alert", "severity": "failed", "device": "PsuLost", "check": "alertmanager",
       "evidence": "the alert PsuLost fires: one supply is off", "advice": "Look."}\
      """;
  private static final String INCIDENT =
      """
      {"id": "1-i1", "symptom": "the alert PsuLost", "shared": "rack r1",
       "openedAt": "2026-01-01T00:00:00Z"}\
      """;

  /** A node as earlier releases wrote it, whose drain waits because its alert is in an incident. */
  private static NodeState read(String incident) throws MalformedException {
    NodeState blank = NodeState.unseen("n1", Instant.EPOCH);
    String json =
        """
        {"agentVersion": "0.1.0", "simulated": false, "bootId": "b", "spoolId": "s", "sequence": 0,
         "inventory": {}, "baseline": BASELINE, "judgements": {"findings": [ALERT]},
         "background": {INCIDENT, "bootUnexplained": false, "treatment": {
           "id": "1-1", "ladder": "until-mended", "evidence": [ALERT], "drains": true,
           "phase": "proposed", "openedAt": "2026-01-01T00:00:00Z", "since": "2026-01-01T00:00:00Z",
           "next": 0, "testsPassed": 0, "unproven": false, "heldSinceOrder": false,
           "tried": ["2026-01-01T00:00:00Z reset-port mlx5_0/1 was passed over: it never ran",
                     "2026-01-01T00:00:00Z restart-openibd ran: it timed out"]}}}\
        """
            .replace("BASELINE", Json.write(blank.hardware().baseline()))
            .replace("ALERT", ALERT)
            .replace("INCIDENT", incident);
    return NodeDocuments.read("n1", json, Instant.EPOCH, null);
  }

  @Test
  void anAlertFromBeforeFindingsNamedTheirAlertStaysInItsIncident() throws MalformedException {
    String schema3 = "\"incident\": " + INCIDENT;
    String schema4 =
        """
        "faults": [{"key": {"kind": "outside-alert", "device": "PsuLost"}, "declined": false,
          "predatesLadder": false, "onset": "2026-01-01T00:00:00Z", "incident":\
        """
            + INCIDENT
            + "}]";
    for (NodeState node : List.of(read(schema3), read(schema4))) {
      assertThat(node.coveringIncident()).map(Incident::id).contains("1-i1");
      assertThat(List.of(node.findings().getFirst(), node.treatment().evidence().getFirst()))
          .extracting(Symptoms::of)
          .containsOnly("the alert PsuLost");
    }
  }

  @Test
  void theRepairsThatRanAreTakenFromAnOlderLog() throws MalformedException {
    assertThat(read("\"faults\": []").treatment().log().repairsRun())
        .containsExactly(ActionType.RESTART_OPENIBD);
  }
}
