package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** AMD GPUs and Hygon DCUs, from files alone. */
class AmdTest {
  private static final String GPU = "0000:43:00.0";
  private static final String HOME = PciBus.DEVICES + GPU + "/";

  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedHost host = harness.host;
  private final MemoryFiles files = host.files();

  private void install(int vendor, int pciClass, String driver, int target, int partitions) {
    host.kernel().addPciDevice(GPU, vendor, 0x74a1, pciClass, driver);
    host.kernel().load(driver, Map.of("kfd", 238, "drm", 226));
    host.kernel().makeNode("/dev/kfd", 238, 0);
    files.put("/sys/class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 64\nsimd_count 0");
    for (int part = 0; part < partitions; part++) {
      files.put(
          "/sys/class/kfd/kfd/topology/nodes/" + (part + 1) + "/properties",
          "simd_count 152\ngfx_target_version "
              + target
              + "\nlocation_id "
              + (0x4300 + part)
              + "\ndomain 0\ndrm_render_minor "
              + (128 + part));
      host.kernel().makeNode("/dev/dri/renderD" + (128 + part), 226, 128 + part);
    }
    errors(0, 0);
  }

  private void installMi300() {
    install(0x1002, 0x120000, "amdgpu", 90402, 4);
  }

  private void errors(int uncorrectable, int corrected) {
    files.put(
        HOME + "ras/umc_err_count", "ue: " + uncorrectable + "\nce: " + corrected + "\nde: 0");
  }

  @Test
  void partitionsAreOneGpuAndSensorsAreInBaseUnits() {
    installMi300();
    Map.of(
            "current_compute_partition",
            "QPX",
            "current_memory_partition",
            "NPS4",
            "mem_info_vram_used",
            "4096",
            "gpu_busy_percent",
            "42",
            "hwmon/hwmon3/power1_input",
            "141500000",
            "hwmon/hwmon3/temp2_label",
            "junction",
            "hwmon/hwmon3/temp2_input",
            "51500",
            "hwmon/hwmon3/temp3_label",
            "mem",
            "hwmon/hwmon3/temp3_input",
            "44000")
        .forEach((file, value) -> files.put(HOME + file, value));
    assertThat(harness.start().report().inventory().gpus())
        .extracting(Gpu::vendor, Gpu::arch)
        .containsExactly(tuple("amd", "gfx942"));
    assertThat(harness.reading(Metric.GPU_PARTITIONS, GPU, "QPX/NPS4")).contains(4.0);
    assertThat(
            Stream.of(
                    Metric.GPU_TEMPERATURE,
                    Metric.GPU_MEMORY_TEMPERATURE,
                    Metric.GPU_POWER,
                    Metric.GPU_UTILIZATION,
                    Metric.GPU_MEMORY_USED)
                .map(metric -> harness.reading(metric, GPU).orElseThrow()))
        .containsExactly(51.5, 44.0, 141.5, 0.42, 4096.0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/dev/kfd", "/dev/dri/renderD130"})
  void aMissingNodeIsMadeForTheRenderGroup(String node) {
    installMi300();
    files.put("/etc/group", "video:x:44:\nrender:x:109:alice");
    assertRaisedAndCleared(
        harness,
        () -> files.remove(node),
        "failed device-node-missing " + node,
        () ->
            assertThat(harness.fix().repairs().getFirst().steps().getFirst().command())
                .startsWith("mknod -m 660 " + node));
  }

  @Test
  void anAcceleratorNeedsAmdgpuAndAConsoleChipDoesNot() {
    host.kernel().addPciDevice("0000:01:00.0", 0x1002, 0x515e, 0x030000, null);
    host.kernel().addPciDevice("0000:02:00.0", 0x1002, 0x13c0, 0x038000, null);
    host.kernel().addPciDevice("0000:03:00.0", 0x1002, 0x699f, 0x030000, null);
    assertThat(harness.check().findings()).isEmpty();
    host.kernel().addPciDevice(GPU, 0x1002, 0x74a1, 0x120000, null);
    assertThat(harness.checkedFindings()).containsExactly("failed module-missing amdgpu");
  }

  @Test
  void anAcceleratorMissingFromTheTopologyIsAFaultUnlessPartOfThatIsHidden() {
    install(0x1002, 0x120000, "amdgpu", 90402, 0);
    assertThat(harness.checkedFindings()).containsExactly("failed gpu-unclaimed " + GPU);
    files.putUnreadable(
        "/sys/class/kfd/kfd/topology/nodes/1/properties", "Operation not permitted");
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void aNewDeferredErrorIsCountedAndOnlyDegrades() {
    installMi300();
    harness.start();
    files.put(HOME + "ras/umc_err_count", "ue: 0\nce: 0\nde: 2");

    assertThat(harness.runUntilDebounced().findings()).containsExactly("degraded gpu-ecc " + GPU);
    assertThat(harness.reading(Metric.GPU_ECC_DEFERRED, GPU)).contains(2.0);
  }

  @Test
  void oldErrorsAreInfoAndNewOnesAreFaults() {
    installMi300();
    errors(2, 900_000);
    assertThat(harness.start().runUntilDebounced().findings())
        .containsExactly("info gpu-ecc " + GPU);
    errors(3, 901_000);
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("failed gpu-ecc " + GPU, "degraded gpu-ecc-rate " + GPU);

    files.put(HOME + "power/runtime_status", "suspended");
    assertThat(harness.runUntilDebounced().findings()).as("sleep clears nothing").hasSize(2);
    files.put(HOME + "power/runtime_status", "active");

    files.put(HOME + "ras/umc_err_count", "Query currently inaccessible");
    assertThat(harness.runUntilDebounced().findings())
        .as("a reset in progress clears nothing")
        .hasSize(2);
    errors(0, 0);
    assertThat(harness.run(3600).findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"P, degraded gpu-memory-pending", "F, failed gpu-memory-failed"})
  void retiredPagesAreNoFaultAndUnretiredOnesAre(String flag, String finding) {
    installMi300();
    Consumer<String> pages =
        last ->
            files.put(
                HOME + "ras/gpu_vram_bad_pages",
                "0x00000010 : 0x00001000 : R\n0x00000020 : 0x00001000 : " + last);
    pages.accept("R");
    assertRaisedAndCleared(
        harness, () -> pages.accept(flag), finding + " " + GPU, () -> pages.accept("R"));
  }

  @Test
  void gfx1010GetsANoteAndGfx1030None() {
    install(0x1002, 0x030000, "amdgpu", 100100, 1);
    assertThat(harness.start().findings()).containsExactly("info gpu-unsupported " + GPU);
    assertThat(harness.report().findings().getFirst().advice())
        .contains("HSA_OVERRIDE_GFX_VERSION=10.3.0");
    install(0x1002, 0x030000, "amdgpu", 100300, 1);
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @Test
  void aDcuIsObservedAndNeverJudgedAndItsVendorsBridgesAreNotDcus() {
    install(0x1d94, 0x0b4000, "hydcu", 90006, 1);
    host.kernel().addPciDevice("0000:00:01.0", 0x1d94, 0x1452, 0x060000, null);
    files.remove("/dev/kfd");
    errors(5, 0);
    assertThat(harness.start().runUntilDebounced().findings()).isEmpty();
    assertThat(harness.report().inventory().gpus())
        .extracting(Gpu::vendor, Gpu::arch)
        .containsExactly(tuple("hygon", "gfx906"));
    assertThat(harness.reading(Metric.GPU_ECC_UNCORRECTED, GPU)).contains(5.0);
  }

  @Test
  void filesWithSideEffectsAreNeverReadNotEvenForACapture() throws IOException {
    installMi300();
    Stream.of(
            HOME + "xgmi_error",
            HOME + "pcie_bw",
            HOME + "ras/xgmi_error",
            "/sys/kernel/debug/dri/0/amdgpu_gpu_recover")
        .forEach(file -> files.put(file, "read"));
    assertThat(Captures.entries(Captures.capture(harness, false)).keySet())
        .contains("root" + HOME + "ras/umc_err_count")
        .noneMatch(name -> name.matches(".*(xgmi_error|pcie_bw|gpu_recover)"));
  }
}
