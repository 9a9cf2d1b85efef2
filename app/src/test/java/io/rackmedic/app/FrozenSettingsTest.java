package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.XidClass;
import io.rackmedic.agent.probe.TestNetworks;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.SiteCertificate;
import io.rackmedic.collector.api.MetricsSettings;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.JobRules;
import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.run.AccessSettings;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.collector.testing.TestRules;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Address;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Settings files as each release accepted them. The samples are never edited. */
class FrozenSettingsTest {
  private static final Path FROZEN = Path.of("src/test/resources/frozen/1");

  private static Settings settings(String name, List<Setting<?>> known) {
    return Settings.gather(known, FROZEN.resolve(name), Map.of(), Map.of());
  }

  private static CollectorConfig collectorConfig(String release) {
    return CollectorSettings.config(
        settings("../" + release + "/collector.yaml", CollectorSettings.ALL), false);
  }

  private static Object agentSetting(Settings settings, String key) {
    return settings.require(
        AgentSettings.ALL.stream()
            .filter(setting -> setting.key().equals(key))
            .findFirst()
            .orElseThrow());
  }

  @Test
  void settings() {
    AgentConfig agent = AgentSettings.config(settings("agent.yaml", AgentSettings.ALL));
    assertThat(agent.allowed()).containsExactly(ActionType.MAKE_DEVICE_NODES);
    assertThat(agent.rules().ignore())
        .containsExactly(new DiagnosisRules.Ignore(FindingKind.PORT_DOWN, "mlx5_1/1"));
    assertThat(
            Stream.of(
                    agent.telemetryInterval(),
                    agent.deadline(),
                    agent.rules().grace(),
                    agent.rules().debounce(),
                    agent.handsOff())
                .map(Duration::toSeconds))
        .containsExactly(5L, 30L, 600L, 2L, 3600L);

    assertThat(agent.rules().thresholds()).containsExactly(entry(Threshold.SYMBOL_ERRORS, 500));
    assertThat(agent.rules().log())
        .isEqualTo(
            new LogSettings(
                List.of(
                    new LogSettings.CodeOverride(31, XidClass.RESET, 20, Duration.ofMinutes(10))),
                List.of(new LogSettings.CodeOverride(22013, XidClass.LINK, 1, Duration.ZERO)),
                true));

    CollectorConfig collector = collectorConfig("1");
    assertThat(collector.agentListen()).isEqualTo(new Address("::", 9478));
    assertThat(collector.access().names().diskless()).containsExactlyInAnyOrder("gpu03", "gpu04");
    assertThat(collector.metrics().protect()).isTrue();
    assertThat(collector.silence()).hasMinutes(1);
    assertThat(collector.rules().policy().limits())
        .isEqualTo(new Limits(2, Duration.ofSeconds(30), 5, 60));
    assertThat(collector.rules().policy().site().automationFor("gpu01", ActionType.LOAD_MODULE))
        .isEqualTo(Automation.OBSERVE);
    assertThat(collector.rules().policy().site().automationFor("gpu03", ActionType.LOAD_MODULE))
        .isEqualTo(Automation.AUTO);

    assertThat(settings("client.yaml", ApiClient.SETTINGS).require(ApiClient.SETTINGS.getFirst()))
        .hasToString("[http://head01:9477]");
  }

  @Test
  void healingSettings() {
    FleetConfig rules = collectorConfig("2").rules();
    HealingConfig healing = rules.policy().healing();
    assertThat(healing)
        .isEqualTo(
            new HealingConfig(
                healing.ladders(),
                Duration.ofMinutes(1),
                Duration.ofMinutes(2),
                Duration.ofMinutes(3),
                Duration.ofMinutes(4),
                HealingConfig.DEFAULT.deadAfter(),
                Set.of(ActionType.REBOOT, ActionType.RESTART_KUBELET),
                new HealingConfig.Budget(4, 20, 10, 0.1),
                new Decay(Duration.ofHours(1), 3.5, 1),
                new Decay(Duration.ofDays(1), 4.5, 2),
                JobRules.DEFAULT));
    assertThat(healing.ladders().getFirst())
        .isEqualTo(
            new Ladder(
                "nvlink",
                List.of(
                    new Ladder.Trigger(
                        FindingKind.NVLINK_DOWN, Severity.FAILED, Cure.RESET, Duration.ZERO)),
                List.of(),
                Duration.ofSeconds(10),
                true,
                List.of(ActionType.RESET_GPU, ActionType.REBOOT),
                List.of(TestKind.GPU),
                false));
    assertThat(rules.tests()).isEqualTo(new TestRules(0.7, 18600, TestRules.Idle.DEFAULT));
    assertThat(rules.incidents())
        .isEqualTo(new Incidents.Rules(Duration.ofMinutes(5), List.of("rack", "pdu")));
  }

  @Test
  void settingsOfStoresMetricsAndAlerts() {
    CollectorConfig config = collectorConfig("3");

    assertThat(config.store().postgres())
        .isEqualTo(
            new Postgres(
                "rackmedic",
                "db1:5432/rackmedic?sslmode=verify-full",
                FROZEN.resolve("../3/database.password")));
    assertThat(config.keep()).hasDays(90);
    assertThat(config.grafana()).isEqualTo("https://grafana.example.org");
    assertThat(config.metrics()).isEqualTo(new MetricsSettings(false, true, 4));
    assertThat(config.alerts().toString())
        .contains("[host]", "PT10M", "GspTimeout", "vendor=acme", "Replace it.", "FanTooSlow");
    assertThat(agentSetting(settings("../3/agent.yaml", AgentSettings.ALL), "collector"))
        .hasToString("[head01:9478, [2001:db8::2]:9478]");
  }

  @Test
  void settingsOfAccess() {
    Path beside = FROZEN.resolve("../4");
    assertThat(collectorConfig("4").access())
        .isEqualTo(
            new AccessSettings(
                new Enrolment.Names(Set.of(), Set.of("gpu01", "gpu02")),
                new SiteCertificate.Source(beside.resolve("web.crt"), beside.resolve("web.key")),
                new SiteCertificate.Source(
                    beside.resolve("agents.pem"), beside.resolve("agents.pem"))));

    Settings agent = settings("../4/agent.yaml", AgentSettings.ALL);
    assertThat(AgentSettings.config(agent).testNetworks().networks())
        .containsExactly(
            TestNetworks.Network.parse("10.1.0.0/16"), TestNetworks.Network.parse("2001:db8::/32"));
    assertThat(agentSetting(agent, "caFile")).isEqualTo(beside.resolve("site.crt"));
    assertThat(agentSetting(agent, "trustPin")).isEqualTo(false);
  }

  @Test
  void hostAndPowerSettings() {
    AgentConfig agent = AgentSettings.config(settings("../9/agent.yaml", AgentSettings.ALL));
    assertThat(agent.rules().mountsOrDefault())
        .isEqualTo(new MountSettings(List.of("/scratch"), List.of("/mnt")));
    assertThat(agent.tools()).isEqualTo(new ToolSettings(Duration.ofMinutes(2), null));
    FleetConfig rules = collectorConfig("9").rules();
    assertThat(rules.policy().site().withBmc()).containsExactlyInAnyOrder("old01", "old02");
  }

  @Test
  void jobSettings() {
    FleetConfig rules = collectorConfig("10").rules();
    assertThat(rules.policy().healing().jobs())
        .isEqualTo(new JobRules(false, true, Duration.ofHours(6)));
  }
}
