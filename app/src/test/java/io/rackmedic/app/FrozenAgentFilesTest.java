package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The agent's files as releases have written them. The samples are never edited. */
class FrozenAgentFilesTest {
  private static final Path FROZEN = Path.of("src/test/resources/frozen");
  private static final String BOOT = "5b1c7a52-0c1e-4f0a-9d55-3f6f0a8f2c11";

  private final SimulatedHost host = SimulatedHost.of("node", 1, 1);

  private LocalCheck.Result checkWith(String sample) throws Exception {
    host.files().put("/proc/sys/kernel/random/boot_id", BOOT);
    Optional<String> state = Optional.of(Files.readString(FROZEN.resolve(sample)));
    return new LocalCheck(AgentConfig.DEFAULT, host.asHost(), Clock.SYSTEM, state, Map.of())
        .check();
  }

  @Test
  void stateKeepsAllThatItHolds() throws Exception {
    String sample = Files.readString(FROZEN.resolve("5/state.json"));
    assertThat(Json.read(Json.write(AgentState.parse(Optional.of(sample), BOOT)), JsonNode.class))
        .isEqualTo(Json.read(sample, JsonNode.class));
  }

  @Test
  void storedJudgementsRisesAndTrendsStillMeanTheSame() throws Exception {
    host.gpus().unset(0, NvmlValue.RECOVERY_ACTION);
    host.gpus().set(0, NvmlValue.PCIE_MAX_WIDTH, 16);
    host.gpus().set(0, NvmlValue.PCIE_WIDTH, 4);
    host.files().put(SimulatedPorts.folder(0) + "counters/symbol_error", 500);
    assertThat(checkWith("5/state.json").findings())
        .extracting(fault -> fault.status().word() + " " + fault.title())
        .containsExactlyInAnyOrder(
            "active gpu-xid 48 0000:18:00.0",
            "over gpu-xid 119 0000:18:00.0",
            "active gpu-ecc 0000:18:00.0",
            "active gpu-slowdown 0000:18:00.0",
            "active pcie-narrow 0000:18:00.0",
            "active port-errors mlx5_0/1");
  }

  @Test
  void aStoredUnresponsiveGpuIsStillFailedAndStillHasItsName() throws Exception {
    host.gpus().failWith(0, 999);

    assertThat(checkWith("7/state.json").findings())
        .singleElement()
        .matches(finding -> finding.is(FindingKind.GPU_UNRESPONSIVE) && finding.isFailure())
        .matches(finding ->
            finding.evidence().contains("serial number 1654922006536, module 3, slot 7"));
  }

  @Test
  void anOldXidThatAnEarlierReleaseStoredIsNoFailureWhileNvmlGivesErrors() throws Exception {
    host.kernel().setUptime(Duration.ofDays(20));
    host.gpus().failLibraryWith(999);
    LocalCheck.Result result = checkWith("1/state.json");
    assertThat(result.findings()).noneMatch(finding -> finding.is(FindingKind.GPU_XID));
    assertThat(result.blindSpots()).anyMatch(spot -> spot.reason().contains("gpu-xid 119"));
  }

  @Test
  void aFoldersOwnerStillTellsItsMachineFromAnother() throws Exception {
    var folder = new MemoryStorage();
    folder.write("owner.json", Files.readString(FROZEN.resolve("8/owner.json")));
    folder.write("credential", "secret");
    host.files().put("/sys/class/dmi/id/product_uuid", "4C4C4544-0042-3510-8052-B4C04F564433");
    new FolderOwner(folder, host.files()).claim("gpu02", Instant.EPOCH);
    assertThat(folder.read("credential")).contains("secret");
    host.files().put("/sys/class/dmi/id/product_uuid", "4c4c4544-0042-3510-8052-b4c04f564434");
    new FolderOwner(folder, host.files()).claim("gpu02", Instant.EPOCH);
    assertThat(folder.read("credential")).contains("");
  }

  private static Set<FindingKind> rejectJobs(Map<String, String> environment) {
    return AgentSettings.config(
            Settings.gather(
                AgentSettings.ALL, FROZEN.resolve("5/agent.yaml"), environment, Map.of()))
        .rejectJobs();
  }

  @Test
  void rejectJobsIsAListOfKindsOrAFlag() {
    String variable = "RACKMEDIC_REJECT_JOBS";
    assertThat(rejectJobs(Map.of()))
        .containsExactlyInAnyOrder(FindingKind.GPU_LOST, FindingKind.PORT_DOWN);
    assertThat(rejectJobs(Map.of(variable, "true")))
        .contains(FindingKind.GPU_LOST)
        .doesNotContain(FindingKind.PORT_DOWN);
    assertThat(rejectJobs(Map.of(variable, "false"))).isEmpty();
    assertThat(rejectJobs(Map.of(variable, "gpu-lost"))).containsExactly(FindingKind.GPU_LOST);
    assertThatThrownBy(() -> rejectJobs(Map.of(variable, "gpu-last")))
        .hasMessageContaining("gpu-last");
  }
}
