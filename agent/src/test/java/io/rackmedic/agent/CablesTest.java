package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.simulated.SimulatedCables;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cables, read by mlxlink on InfiniBand and by ethtool on Ethernet. */
class CablesTest {
  /** Ten times the limit, at 400 Gb/s for 15 minutes. */
  private static final long MANY_ERRORS = 3600;

  private final AgentHarness harness = new AgentHarness(0, 2);
  private final SimulatedCables cables = SimulatedCables.install(harness.host);
  private final SimulatedCables.Cable cable = cables.at(1);

  private void start(boolean ethernet) {
    if (ethernet) {
      cables.useEthernet(0);
      cables.useEthernet(1);
    }
    harness.start().run(2);
  }

  private List<String> nextReading() {
    return harness.skip(Duration.ofMinutes(15)).findings().stream()
        .filter(finding -> finding.contains("cable-"))
        .toList();
  }

  private List<String> afterErrors(long errors) {
    cable.addErrors(errors);
    return nextReading();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void soundCablesGiveMetricsAndNoFinding(boolean ethernet) {
    cables.at(0).makeCopper();
    cable.setLight(4, -40);
    start(ethernet);

    assertThat(afterErrors(36)).isEmpty();
    assertThat(harness.reading(Metric.CABLE_BIT_ERROR_RATIO, "mlx5_1", "1").orElseThrow())
        .isCloseTo(1e-13, within(1e-15));
    assertThat(harness.reading(Metric.CABLE_EFFECTIVE_ERRORS, "mlx5_1", "1")).contains(36.0);
    assertThat(harness.reading(Metric.CABLE_RAW_ERRORS, "mlx5_1", "1")).contains(10_000.0);
    assertThat(harness.reading(Metric.CABLE_TEMPERATURE, "mlx5_1", "1")).contains(52.0);
    assertThat(harness.reading(Metric.CABLE_LIGHT, "mlx5_1", "1", "receive", "2")).contains(2.1);
    assertThat(harness.reading(Metric.CABLE_LIGHT, "mlx5_0", "1", "receive", "1")).isEmpty();
    assertThat(
            harness.reading(
                Metric.CABLE_INFO, "mlx5_1", "1", "Simulated", "SIM-400G", cable.serial()))
        .contains(1.0);
    assertThat(cables.runs())
        .hasSize(ethernet ? 8 : 4)
        .allMatch(
            run -> run.matches(ethernet ? "ethtool -[mS] eth." : "mlxlink -d \\S+ -m -c --json"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void errorsCountByTheirRiseAndClearWhenTheyStop(boolean ethernet) {
    cable.addErrors(500_000);
    start(ethernet);

    assertThat(afterErrors(0)).isEmpty();
    assertThat(afterErrors(MANY_ERRORS)).containsExactly("info cable-errors mlx5_1/1");
    assertThat(afterErrors(MANY_ERRORS)).containsExactly("degraded cable-errors mlx5_1/1");
    assertThat(harness.report().findings().getFirst().evidence())
        .contains("2 of the last 3 readings", "reached 9.9e-12", cable.serial());
    assertThat(afterErrors(0)).containsExactly("degraded cable-errors mlx5_1/1");
    assertThat(afterErrors(0)).containsExactly("degraded cable-errors mlx5_1/1");
    assertThat(afterErrors(0)).containsExactly("info cable-errors mlx5_1/1");
    assertThat(afterErrors(0)).isEmpty();
  }

  @Test
  void errorsAroundAFlapAResetOrAHoldDoNotCount() {
    start(false);
    harness.host.ports().count(1, "link_downed", 1);
    assertThat(afterErrors(MANY_ERRORS)).isEmpty();
    assertThat(afterErrors(-MANY_ERRORS / 2)).isEmpty();

    harness.hold();
    cable.addErrors(MANY_ERRORS);
    int runs = cables.runs().size();
    nextReading();
    assertThat(cables.runs()).hasSize(runs);

    harness.release();
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void aRebootEndsNothingAndANewCableDoes() throws IOException {
    start(false);
    afterErrors(MANY_ERRORS);
    afterErrors(MANY_ERRORS);
    cable.addErrors(-2 * MANY_ERRORS);

    assertThat(harness.reboot().run(2).faults()).containsExactly("active cable-errors mlx5_1/1");
    assertThat(harness.checkBesideAgent().findings()).isEqualTo(harness.report().findings());

    cable.replace("NEW0001");
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void acceptingForgetsTheErrorsSoFar() {
    start(false);
    afterErrors(MANY_ERRORS);
    afterErrors(MANY_ERRORS);
    harness.accept(new Finding.Key("cable-errors", "mlx5_1/1", null));

    assertThat(nextReading()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lightAndHeatGoByTheModulesOwnLimits(boolean ethernet) {
    start(ethernet);
    cable.setLight(3, -9.9);
    cable.setTemperature(77);
    assertThat(nextReading())
        .containsExactly("info cable-hot mlx5_1/1", "info cable-light mlx5_1/1");

    cable.setLight(3, -11.2);
    cable.setTemperature(82);
    List<String> faults = List.of("degraded cable-hot mlx5_1/1", "degraded cable-light mlx5_1/1");
    assertThat(nextReading()).isEqualTo(faults);
    assertThat(harness.checkedFindings()).containsAll(faults);
    assertThat(harness.everReported())
        .anyMatch(finding -> finding.evidence().startsWith("lane 3 receives -11.2 dBm, outside"));

    cable.setLight(3, -10.2);
    cable.setTemperature(79);
    assertThat(nextReading()).isEqualTo(faults);

    cable.setLight(3, -2);
    cable.setTemperature(60);
    assertThat(nextReading()).containsExactly("info cable-light mlx5_1/1");

    cable.setLight(3, 1);
    assertThat(nextReading()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPortThatIsDownHasNoCableFaultAndStillNamesItsCable(boolean ethernet) {
    start(ethernet);
    harness.host.ports().pullCable(1);
    harness.runUntilDebounced();
    assertThat(nextReading()).isEmpty();

    cable.unplug();
    nextReading();
    harness.start().run(2);

    String name = "Simulated SIM-400G, serial number " + cable.serial();
    assertThat(harness.report().findings())
        .filteredOn(finding -> finding.is(FindingKind.PORT_DOWN))
        .singleElement()
        .matches(finding -> finding.evidence().endsWith("(cable " + name + ")"));
    assertThat(harness.report().inventory().traits().values())
        .containsEntry(Traits.CABLES + "mlx5_1/1", name);
  }

  @Test
  void aCableThatIsChangedIsReadSoonAfterItsPortComesUp() {
    start(false);
    harness.host.ports().pullCable(1);
    harness.skip(Duration.ofMinutes(3));
    cable.replace("NEW0001");
    harness.host.ports().bringUp(1);

    assertThat(harness.run(3).report().inventory().traits().values().get("cables.mlx5_1/1"))
        .endsWith("NEW0001");
  }

  @Test
  void aSparePortIsNotRead() {
    harness.host.ports().pullCable(1);
    start(false);

    assertThat(cables.runs()).singleElement().asString().contains(SimulatedPorts.address(0));
  }

  @Test
  void aToolThatFailsIsRunEverMoreRarelyAndClearsNothing() {
    cable.setLight(1, -12);
    start(false);
    cables.setAccessible(false);
    cable.setLight(1, 2);
    for (int turn = 0; turn < 16; turn++) {
      nextReading();
    }

    assertThat(harness.faults()).containsExactly("unconfirmed cable-light mlx5_1/1");
    assertThat(cables.runs()).hasSize(2 * (1 + 5));
    assertThat(harness.reading(Metric.CABLE_TEMPERATURE, "mlx5_1", "1")).isEmpty();
  }

  @Test
  void nothingRunsWhileOpenibdDoesOrOnceTheAdapterIsGone() {
    start(false);
    harness.host.files().put("/proc/4711/comm", "openibd");
    nextReading();
    harness.host.files().remove("/proc/4711");
    harness.host.files().remove("/sys/class/infiniband");
    harness.run(2);

    assertThat(nextReading()).isEmpty();
    assertThat(cables.runs()).hasSize(2);
  }

  @Test
  void nothingRunsWithoutRootOrWhenSwitchedOff() {
    harness.config = harness.config.withTools(new ToolSettings(null, null));
    start(false);
    harness.check();
    harness.config = AgentConfig.DEFAULT;
    harness.host.control().dropPrivileges();
    start(false);
    harness.check();

    assertThat(cables.runs()).isEmpty();
  }

  @Test
  void aMaskedCaptureHasTheFaultAndNoSerialNumber() throws IOException {
    cable.setLight(1, -12);
    start(false);
    Map<String, String> masked = Captures.entries(Captures.capture(harness, true));

    assertThat(masked.get("check.json")).contains("cable-light");
    assertThat(masked.values()).noneMatch(text -> text.contains(cable.serial()));
    assertThat(Captures.entries(Captures.capture(harness, false)).get("check.json"))
        .contains(cable.serial());
  }
}
