package io.rackmedic.collector.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.JobRules;
import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.topology.Topology;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HealingSettingsTest {
  @TempDir Path folder;

  private CollectorConfig read(String yaml, Map<String, String> environment) throws IOException {
    return CollectorSettings.config(
        Settings.gather(
            CollectorSettings.ALL,
            Files.writeString(folder.resolve("collector.yaml"), yaml),
            environment,
            Map.of()),
        false);
  }

  private HealingConfig healing(String yaml) throws IOException {
    return read(yaml, Map.of()).rules().policy().healing();
  }

  private static Ladder ladder(HealingConfig healing, String name) {
    return healing.ladders().stream()
        .filter(ladder -> ladder.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void byDefaultASoakTakesTenMinutesAndNothingIsRebootedUnasked() throws IOException {
    HealingConfig healing = healing("");
    assertThat(healing.soak()).hasMinutes(10);
    assertThat(healing.unattended()).isEmpty();
    assertThat(read("", Map.of()).scheduler()).isNull();
  }

  @Test
  void everySettingOfTreatmentsTakesEffect() throws IOException {
    HealingConfig healing =
        healing(
            """
            treatments:
              settle: 1m
              soak: 2m
              probation: 3m
              reboots: yes
              kubeletRestarts: true
              perNodeDaily: 2
              fleetHourly: 3
              mostOut: 4
              mostOutShare: 10%
            away: 4m
            deadAfter: 6m
            flapping: {halfLife: 5m, raiseAt: 4, clearAt: 1}
            offending: {halfLife: 1d, raiseAt: 5, clearAt: 2}
            """);
    assertThat(healing)
        .isEqualTo(
            new HealingConfig(
                healing("").ladders(),
                Duration.ofMinutes(1),
                Duration.ofMinutes(2),
                Duration.ofMinutes(3),
                Duration.ofMinutes(4),
                Duration.ofMinutes(6),
                Set.of(ActionType.REBOOT, ActionType.RESTART_KUBELET),
                new HealingConfig.Budget(2, 3, 4, 0.1),
                new Decay(Duration.ofMinutes(5), 4, 1),
                new Decay(Duration.ofDays(1), 5, 2),
                JobRules.DEFAULT));
  }

  @Test
  void aVariableOverridesTheFile() throws IOException {
    assertThat(
            read("treatments: {reboots: true}", Map.of("RACKMEDIC_TREATMENTS_REBOOTS", "false"))
                .rules()
                .policy()
                .healing()
                .unattended())
        .isEmpty();
  }

  @Test
  void aBuiltInLadderChangesOnlyInTheKeysThatAreGiven() throws IOException {
    Ladder usual = ladder(healing(""), "port");
    assertThat(ladder(healing("ladders: {port: {steps: restart-openibd}}"), "port"))
        .isEqualTo(
            new Ladder(
                "port",
                usual.triggers(),
                List.of(),
                usual.gather(),
                true,
                List.of(ActionType.RESTART_OPENIBD),
                usual.tests(),
                false));
  }

  @Test
  void aLadderForNothingIsSwitchedOff() throws IOException {
    var flapping =
        new Finding("port-flapping", Severity.DEGRADED, "mlx5_0/1", null, "", "", "scores");
    assertThat(healing("").ladders()).anyMatch(ladder -> ladder.isFor(flapping));
    assertThat(healing("ladders: {port: {for: []}}").ladders())
        .noneMatch(ladder -> ladder.isFor(flapping));
    var down = new Finding("port-down", Severity.FAILED, "mlx5_0/1", null, "", "", "port-state");
    assertThat(healing("ladders: {port: {for: []}}").ladderFor(down))
        .as("the last ladder does not take it over")
        .isEmpty();
    assertThat(healing("ladders: {port: {for: [port-flapping]}}").ladderFor(down))
        .map(Ladder::name)
        .hasValue("drain-and-ask");
  }

  @Test
  void aSitesOwnLadderComesFirstAndDrains() throws IOException {
    assertThat(
            healing(
                    "ladders: {slow: {for: [{kind: port-slow, severity: failed}], steps:"
                        + " [reset-port], tests: [link]}}")
                .ladders()
                .getFirst())
        .isEqualTo(
            new Ladder(
                "slow",
                List.of(
                    new Ladder.Trigger(
                        FindingKind.PORT_SLOW, Severity.FAILED, null, Duration.ZERO)),
                List.of(),
                Duration.ZERO,
                true,
                List.of(ActionType.RESET_PORT),
                List.of(TestKind.LINK),
                false));
  }

  @Test
  void topologiesAreReadFromBesideTheSettingsAsWindowsSavesThem() throws IOException {
    Files.writeString(
        folder.resolve("fabric.txt"),
        "\ufeffCa\t1 \"H-10\"\r\n[1](10)\t\"S-20\"[4]\t# \"leaf\"\r\n",
        StandardCharsets.UTF_16LE);
    Files.writeString(folder.resolve("topology.conf"), "\ufeffSwitchName=s1 Nodes=n1\r\n");
    Topology topology =
        read("topology: {ibnetdiscover: fabric.txt, slurm: topology.conf}", Map.of())
            .rules()
            .policy()
            .site()
            .topology();
    assertThat(topology.cables().values()).containsExactly(new Topology.FarEnd("leaf (0x20)", 4));
    assertThat(topology.leaves()).isEqualTo(Map.of("n1", new Topology.Leaf("switch s1", true)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scheduler: slurm\nslurm: {conf: slurm.conf}",
        "scheduler: kubernetes\nkubernetes: {evict: true}"
      })
  void aSchedulerIsPolledAsOftenAsIsSet(String yaml) throws IOException {
    assertThat(read(yaml + "\nschedulerPoll: 3s", Map.of()).scheduler().poll()).hasSeconds(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ladders: {prot: {steps: [reset-port]}}                  | ladders.prot            | port
          ladders: {port: {step: [reset-port]}}                   | ladders.port            | steps
          ladders: {port: {steps: [reset-prot]}}                  | ladders.port.steps      | reset-port
          ladders: {port: {steps: [reboot, reboot]}}              | ladders.port            | comes once
          ladders: {port: {steps: [load-module]}}                 | ladders.port            | no argument
          ladders: {port: {tests: [probe]}}                       | ladders.port            | gpu or link
          ladders: {port: {drain: false}}                         | ladders.port            | must drain
          ladders: {device-plugin: {steps: [reboot]}}             | ladders.device-plugin   | must drain
          ladders: {port: {for: [port-no-sm]}}                    | ladders.port.for        | never start
          ladders: {port: {for: {kind: gpu-xid, severity: info}}} | ladders.port.for        | never start
          ladders: {port: {for: {severity: degraded}}}            | ladders.port.for        | give a kind
          flapping: {raiseAt: 1}                                  | flapping                | above 1
          flapping: {clearAt: 3}                                  | flapping                | below
          offending: {halfLife: 0s}                               | offending.halfLife      | at least 1s
          treatments: {soak: 13h}                                 | treatments.soak         | at most 12h
          treatments: {mostOut: 0}                                | treatments.mostOut      | from 1
          treatments: {mostOutShare: 5}                           | treatments.mostOutShare | 80%
          treatments: {reboots: maybe}                            | treatments.reboots      | true nor false
          topology: {slurm: absent.conf}                          | topology.slurm          | absent.conf
          topology: {ibnetdiscover: collector.yaml}               | topology.ibnetdiscover  | no adapter
          scheduler: slrum                                        | scheduler               | slurm
          schedulerPoll: 5m                                       | schedulerPoll           | at most 1m
          slurm: {conf: slurm.conf}                               | slurm.conf              | 'scheduler' is none
          {scheduler: slurm, kubernetes: {evict: true}}           | kubernetes.evict        | 'scheduler' is slurm
          """)
  void aMistakeIsNamedWithItsPlace(String yaml, String key, String reason) {
    assertThatThrownBy(() -> read("# The site's own.\n" + yaml, Map.of()))
        .isInstanceOf(BadInputException.class)
        .message()
        .containsSubsequence("collector.yaml:2: " + key + ": ", reason);
  }
}
