package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.collector.alertmanager.AlertMapping;
import io.rackmedic.collector.alertmanager.Notification;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutsideAlertsTest extends HealingTestBase {
  private static final String MAPPED =
      """
      alertmanager:
        findings:
          - {alert: GpuStuck, severity: failed, needs: reset, deviceLabels: gpu, codeLabel: xid}
          - {alert: PortErrors, labels: {tier: gold}, kind: port-errors, deviceLabels: [device, port]}
          - {alert: Flaps, kind: port-flapping, deviceLabels: device}
          - {alert: FanSlow, advice: Replace the fan.}
      """;
  private static final Instant BEGAN = Instant.parse("2025-12-31T23:00:00Z");
  private static final Map<String, String> STUCK =
      Map.of("alertname", "GpuStuck", "gpu", "0", "xid", "119");

  private AlertMapping mapping(String yaml) {
    return config("alerts.yaml", yaml).alerts();
  }

  private static Notification.Alert alert(
      Map<String, String> labels, Instant startsAt, Instant endsAt) {
    return new Notification.Alert(
        endsAt == null ? Notification.Status.FIRING : Notification.Status.RESOLVED,
        labels,
        Map.of("summary", "It is stuck."),
        startsAt,
        endsAt);
  }

  private void hear(Map<String, String> labels, Instant startsAt, Instant endsAt) {
    command(
        n1,
        new Input.Alerted(
            mapping(MAPPED)
                .translate(alert(labels, startsAt, endsAt), harness.now())
                .orElseThrow()));
  }

  private void fire(Map<String, String> labels) {
    hear(labels, BEGAN, null);
  }

  private void resolve(Map<String, String> labels) {
    hear(labels, BEGAN, BEGAN.plusSeconds(60));
  }

  @Test
  void repeatsChangeNothingAndTheResolutionClearsTheFindingAcrossARestart() {
    open(1, "");
    IntStream.range(0, 3).forEach(_ -> fire(STUCK));
    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED))
        .containsExactly(
            "outside-alert 119 "
                + FakeNode.GPU
                + " (failed): the alert GpuStuck fires: It is stuck.");
    assertThat(n1.history(HistoryEntry.Type.PROPOSED)).hasSize(1);
    assertThat(n1.guard()).isEqualTo("approval");
    restart();
    assertThat(n1.kinds()).containsExactly("outside-alert");
    resolve(STUCK);
    assertThat(n1.view().health()).isEqualTo(Health.HEALTHY);
    assertThat(n1.phase()).isNull();
  }

  @Test
  void notificationsThatWereOvertakenArePassedOver() {
    open(1, "");
    resolve(STUCK);
    fire(STUCK);
    assertThat(n1.kinds()).isEmpty();
    hear(STUCK, BEGAN.plusSeconds(600), null);
    resolve(STUCK);
    assertThat(n1.kinds()).containsExactly("outside-alert");
  }

  @Test
  void aRepairWaitsForTheJobAndIsVerifiedByTheResolutionAndATest() {
    open(1, AUTO + BRISK);
    giveJob(n1);
    seconds(1);
    fire(STUCK);
    minutes(1);
    assertThat(n1.guard()).isEqualTo("jobs");
    queue.jobs.clear();
    seconds(5);
    fire(STUCK);
    minutes(3);
    assertThat(n1.guard())
        .as("a repeat from before it could have resolved proves nothing")
        .isEqualTo("unseen");
    resolve(STUCK);
    untilBack(n1);
    assertThat(n1.ordered)
        .extracting(Action::title)
        .containsExactly("reset-gpu " + FakeNode.GPU, "test-gpus");
    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
  }

  @Test
  void onlyALaterRepeatLeadsToTheNextStep() {
    open(1, AUTO + "treatments: {settle: 10s, reboots: true}");
    fire(STUCK);
    minutes(2);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    fire(STUCK);
    seconds(5);
    assertThat(n1.repairs()).containsExactly("reset-gpu", "save-capture", "reboot");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAlertThatHasNotBeenRepeatedCausesNothingAndStays(boolean restarted) {
    open(1, AUTO);
    command(n1, new Input.Held(Hold.of("ada", "work", "1h", harness.now())));
    fire(STUCK);
    minutes(restarted ? 1 : 16);
    if (restarted) {
      restart();
    }
    command(n1, new Input.Released("ada"));
    minutes(1);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.kinds()).containsExactly("outside-alert");
    fire(STUCK);
    assertThat(queue.drains).containsKey("n1");
  }

  @Test
  void anOperatorCanDropAnAlertThatWillNeverBeResolved() {
    open(1, "");
    fire(Map.of("alertname", "FanSlow"));
    assertThat(n1.view().findings())
        .extracting(Finding::title, Finding::advice)
        .containsExactly(tuple("outside-alert FanSlow", "Replace the fan."));
    minutes(16);
    command(n1, new Input.Accepted("ada"));
    seconds(2);
    assertThat(n1.view().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aFindingStaysUntilEachOfItsAlertsIsResolvedAndOurOwnIsNotTheirsToClear() {
    open(1, "");
    var other = new HashMap<>(STUCK);
    other.put("replica", "b");
    Map<String, String> flaps = Map.of("alertname", "Flaps", "device", "mlx5_0");
    n1.flap(3);
    Stream.of(STUCK, other, flaps).forEach(this::fire);
    Stream.of(STUCK, flaps).forEach(this::resolve);
    assertThat(n1.kinds()).containsExactly("outside-alert", "port-flapping");
    resolve(other);
    assertThat(n1.kinds()).containsExactly("port-flapping");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0000:18:00.0",
    "GPU-1, 0000:18:00.0",
    "00000000:18:00.0, 0000:18:00.0",
    "mlx5_2, mlx5_2/1",
    "7, 7"
  })
  void aDeviceIsFoundByWhatExportersCallIt(String named, String device) {
    open(1, "");
    fire(Map.of("alertname", "GpuStuck", "gpu", named));
    assertThat(n1.view().findings()).extracting(Finding::device).containsExactly(device);
  }

  @Test
  void anAlertThatComesAndGoesIsNotHeldAgainstTheNode() {
    open(1, AUTO);
    giveJob(n1);
    for (int round = 0; round < 4; round++) {
      Instant start = BEGAN.plusSeconds(600L * round);
      hear(STUCK, start, null);
      until(n1, Treatment.Phase.DRAINING);
      hear(STUCK, start, start.plusSeconds(60));
      untilBack(n1);
    }
    assertThat(n1.kinds()).isEmpty();
  }

  @Test
  void aFlappingAlertThatStillFiresConfirmsNoRepair() {
    open(1, AUTO + BRISK);
    for (int repeat = 0; repeat < 10; repeat++) {
      fire(Map.of("alertname", "Flaps", "device", "mlx5_0"));
      seconds(30);
    }
    assertThat(harness.outcomes()).containsExactly(Outcome.FAILED, Outcome.FAILED);
  }

  @Test
  void anAlertAboutADeviceThatIsNotThereOnlyShows() {
    open(1, AUTO + BRISK);
    fire(Map.of("alertname", "Flaps", "device", "ib0"));
    fire(Map.of("alertname", "GpuStuck", "gpu", "9"));
    fire(Map.of("alertname", "GpuStuck"));
    minutes(2);
    assertThat(n1.view().findings())
        .hasSize(3)
        .allMatch(finding -> finding.evidence().contains("no such device"));
    assertThat(n1.phase()).isNull();
  }

  @Test
  void thePageNamesTheAlert() {
    open(1, "");
    fire(STUCK);
    assertThat(n1.care().summons().fault())
        .isEqualTo("outside-alert 119 " + FakeNode.GPU + " (GpuStuck)");
  }

  @Test
  void aRuleNeedsAllOfItsLabels() {
    Map<String, String> gold =
        Map.of("alertname", "PortErrors", "tier", "gold", "device", "mlx5_1", "port", "1");
    assertThat(
            mapping(MAPPED)
                .translate(alert(gold, BEGAN, null), BEGAN)
                .orElseThrow()
                .finding()
                .title())
        .isEqualTo("port-errors mlx5_1/1");
    assertThat(
            mapping(MAPPED).translate(alert(Map.of("alertname", "PortErrors"), BEGAN, null), BEGAN))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', gpu01.example.org:9400, gpu01",
    "gpu02.example.org, gpu01:9400, gpu02.example.org",
    "gpu99, gpu01:9091, ''",
    "'', 10.0.0.1:9100, ''",
    "'', '', ''"
  })
  void theFirstLabelThatIsThereNamesTheNode(String hostname, String instance, String node) {
    assertThat(
            AlertMapping.NONE
                .nodeOf(
                    alert(Map.of("Hostname", hostname, "instance", instance), BEGAN, null),
                    Set.of("gpu01", "gpu02.example.org", "10")::contains)
                .orElse(""))
        .isEqualTo(node);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{kind: gpu-xid} | is missing",
        "{alert: A, kind: gpu-xit} | Did you mean 'gpu-xid'",
        "{alert: A, deviceLabels: device port} | not the name of a label",
        "{alert: A, severity: info, needs: reset} | cannot have 'needs'"
      })
  void aMistakeInARuleIsNamed(String rule, String message) {
    assertThatThrownBy(() -> mapping("alertmanager: {findings: [" + rule + "]}"))
        .hasMessageContaining("alerts.yaml:1")
        .hasMessageContaining(message);
  }
}
