package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.replay.Recording;
import io.rackmedic.collector.replay.Replay;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.collector.replay.ReplayScope;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Incident;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReconfiguringTest extends HealingTestBase {
  private void reconfigure(Map<String, String> values) {
    harness.fleet.reconfigure(FleetSettings.rules(new PolicySettings(values, Map.of())));
    seconds(2);
  }

  @Test
  void whatIsUnderWayGoesOnUnderTheNewSettingsAndTheRecordingHasBoth() {
    open(6, "");
    nodes(3, 6).forEach(node -> node.has(FakeNode.down(0)));
    minutes(3);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(1);
    assertThat(n1.guard()).isEqualTo("approval");
    List<Incident.View> before = incidents();

    reconfigure(Map.of("automation", "auto", "labels", "[{nodes: n1, set: {rack: r7}}]"));
    untilBack(n1);

    assertThat(n1.view().labels()).containsEntry("rack", "r7");
    assertThat(incidents()).isEqualTo(before).hasSize(1);
    harness.fleet.saveRecording();
    try (var recording = new Recording(harness.database)) {
      assertThat(recording.latestSettings().values()).containsEntry("automation", "auto");
      ReplayReport report =
          Replay.run(
              recording,
              ReplayScope.of(new ReplayRequest("1d", null, null, null), harness.now()),
              FleetSettings.rules(PolicySettings.DEFAULT),
              () -> {});
      assertThat(report.changedSettings())
          .extracting(ReplayReport.ChangedSetting::key)
          .contains("automation");
    }
  }
}
