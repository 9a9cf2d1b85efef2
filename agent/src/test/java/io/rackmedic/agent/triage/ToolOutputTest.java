package io.rackmedic.agent.triage;

import static io.rackmedic.agent.triage.Pastes.outcome;
import static io.rackmedic.agent.triage.Pastes.triage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.BadInputException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolOutputTest {
  private static final String QUIET = "[    0.000000] Linux version 6.8\n";
  private static final Map<String, String> PARTS =
      Map.of(
          "$ROW", "|   0  NVIDIA H100  On  |   00000000:3B:00.0 Off |",
          "$GPU", "GPU 00000000:3B:00.0~",
          "$XML", "<!DOCTYPE nvidia_smi_log SYSTEM \"x.dtd\">~<gpu id=\"00000000:3B:00.0\">~",
          "$LINK", "Operational Info~-----~State : Active~",
          "$DCGM", "| Diagnostic   | Result |~",
          "$JSON",
              "{\"DCGM"
                  + " Diagnostic\":{\"test_categories\":[~{\"category\":\"x\",\"tests\":[{\"name\":\"memory\",\"results\":[~",
          "$END", "~]}]}]}}",
          "$FM", "[Mar 02 2026 08:00:01] [ERROR] [tid 8] ",
          "$CARD",
              "3b:00.0 3D controller: NVIDIA Corporation GH100 (rev a1)~LnkCap: Port #0, Width"
                  + " x16~",
          "$SLOT",
              "3a:00.0 PCI bridge: Broadcom PEX890xx~Bus: primary=39, secondary=3b,"
                  + " subordinate=3b~");

  @Test
  void theOutputOfEachCommandIsJudgedByItself() {
    String port =
        "CA 'mlx5_%d'~CA type: MT4129~Port 1:~State: Active~Physical state: LinkUp~Rate: %d~Link"
            + " layer: InfiniBand~";
    String fast = port.formatted(0, 400) + port.formatted(1, 400) + port.formatted(2, 400);
    String slow = port.formatted(3, 100);
    assertThat(Pastes.outcome("root@gpu01:/# ibstat~" + fast + slow)).isEqualTo("port-slow");
    assertThat(Pastes.outcome(fast + "root@login1:/# ibstat~" + slow)).isEqualTo("healthy");
  }

  /** Each fault is followed by its look-alike. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          gpu-unresponsive;    $ROW ERR! |~|ERR!  ERR! ERR!   N/A / N/A | 1MiB / 81559MiB | 0% |
          unknown;             $ROW 0 |~| N/A 30C P0 ERR! / 700W | 1MiB / 81559MiB | 0% |
          unknown;             $ROW 2 |
          healthy;             $ROW 0 |~| N/A 30C P0 70W / 700W | 1MiB / 81559MiB | 0% |
          gpu-lost;            Unable to determine the device handle for GPU3: 0000:3B:00.0: Unknown Error
          unknown;             Failed to initialize NVML: Unknown Error
          driver-mismatch;     Failed to initialize NVML: Driver/library version mismatch
          module-missing;      NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.
          unknown;             No devices were found
          gpu-firmware-error;  WARNING: infoROM is corrupted at gpu 0000:3B:00.0
          gpu-memory-pending;  $GPURemapped Rows~Pending : Yes
          gpu-memory-failed;   $GPURemapped Rows~Pending : No~Remapping Failure Occurred : Yes
          healthy;             $GPUECC Mode~Pending : Enabled~Remapped Rows~Uncorrectable Error : 2~Pending : No
          unknown;             $GPUECC Errors~Volatile~Double Bit~Total : 2
          healthy;             $GPUECC Errors~Volatile~DRAM Uncorrectable : 0~Aggregate~DRAM Uncorrectable : 2
          gpu-slowdown;        $GPUHW Thermal Slowdown : Active
          healthy;             $GPUSW Power Cap : Active~HW Thermal Slowdown : Not Active~HW Thermal Slowdown : 7 us
          gpu-recovery-needed; $GPUGPU Recovery Action : Reset
          healthy;             $GPUGPU Recovery Action : None
          healthy;             $GPUAddressing Mode : Unknown Error~GPU Recovery Action : None
          fabric-not-ready;    $GPUFabric~State : In Progress~Status : N/A
          healthy;             $GPUFabric~State : Completed~Status : Success
          gpu-memory-failed;   $XML<remapped_rows>~<remapped_row_failure>Yes</remapped_row_failure>
          gpu-memory-pending;  $XML<remapped_rows>~<remapped_row_pending>Yes</remapped_row_pending>
          healthy;             $XML<remapped_rows>~<remapped_row_failure>No</remapped_row_failure>~</remapped_rows>
          gpu-slowdown;        $XML<clocks_event_reason_hw_slowdown>Active</clocks_event_reason_hw_slowdown>
          port-no-sm;          hca_id: mlx5_0~port: 1~state: PORT_INIT (2)~link_layer: InfiniBand
          healthy;             hca_id: mlx5_0~port: 1~state: PORT_ACTIVE (4)~link_layer: InfiniBand
          port-down;           Infiniband device 'mlx5_0' port 1 status:~state: 1: DOWN~phys state: 2: Polling
          port-down;           Operational Info~State : Polling
          unknown;             Operational Info~State : N/A
          cable-light;         $LINKModule Info~Rx Power Current [dBm] : 1.0,-12.0 [-9.9..6.9]
          healthy;             $LINKModule Info~Rx Power Current [dBm] : 1.0,1.1 [-9.9..6.9]
          cable-errors;        $LINKRecommendation : Bad signal integrity~Raw Physical BER : 2E-4
          healthy;             $LINKRecommendation : Bad signal integrity~Raw Physical BER : 2E-9
          unknown;             $LINKEffective Physical Errors : 90~Effective Physical BER : 2E-9
          gpu-test-failed;     $DCGM| Diagnostic | Fail - GPU: 2 |~| Warning | Found 8 faulty mem |~| | ory elements on GPU 2 |
          unknown;             $DCGM| GPU Memory | Fail - GPU: 2 |~| Warning | CUDA API cuMemAlloc: out of memory |
          healthy;             $DCGM| software | Fail |~| | GPU0: Fail |~| Warning: GPU0 | Persistence mode is disabled |
          nvlink-down;         $DCGM| PCIe | Fail - All |~| Warning | NvLink link 6 is currently down |
          healthy;             $DCGM| PCIe | Fail - All |~| Warning | NvLink link 0 is currently down, NvLink link 1 is currently down |
          gpu-memory-failed;   $JSON{"entity_id":1,"status":"Fail","warnings":[{"warning":"row remapping failed."}]}$END
          gpu-test-failed;     $JSON{"gpu_ids":"1","status":"FAIL","warnings":"A memory mismatch was detected"}$END
          healthy;             $JSON{"gpu_id":"1","status":"Pass"}$END
          unknown;             $JSON{"gpu_id":"1","status":"Pass"}
          nvswitch-sxid;       $FMdetected NVSwitch fatal error 20034 on fid 0 on NVSwitch pci bus id 00000000:86:00.0
          healthy;             $FMdetected NVSwitch non-fatal error 12028 on fid 0
          driver-mismatch;     fabric manager NVIDIA GPU driver interface version 1.2 don't match with driver version 1.3
          fabric-not-ready;    $FMNVLink initialization failed for GPU 3
          healthy;             $FMNVLink initialization failed for GPU 3~Successfully configured all the available GPUs
          unknown;             nvidia-fabricmanager.service: Failed with result 'exit-code'.
          healthy;             NVSwitch driver failed with error:[NV_WARN_NOTHING_TO_DO]~nvidia-fabricmanager.service: Failed
          gpu-lost;            3b:00.0 3D controller: NVIDIA Corporation GH100 (rev ff)
          healthy;             $CARDLnkSta: Speed 2.5GT/s (downgraded), Width x16
          pcie-narrow;         $CARDLnkSta: Speed 32GT/s, Width x4 (downgraded)
          unknown;             $CARDLnkSta: Speed 32GT/s, Width x8 (downgraded)
          pcie-narrow;         $SLOTLnkCap: Width x16~$CARDLnkSta: Width x8 (downgraded)
          healthy;             $SLOTLnkCap: Width x8~$CARDLnkSta: Width x8 (downgraded)
          acs-redirect;        $SLOTACSCtl: SrcValid+ ReqRedir+ CmpltRedir+~$CARD
          healthy;             $SLOTACSCap: ReqRedir+~ACSCtl: SrcValid- ReqRedir- CmpltRedir-~$CARD
          healthy;             $SLOTCapabilities: [40] Express Root Port~ACSCtl: ReqRedir+~$CARD
          """)
  void outputIsJudgedPlainQuotedOrLabelled(String expected, String sample) {
    String text = sample;
    for (var part : PARTS.entrySet()) {
      text = text.replace(part.getKey(), part.getValue());
    }
    for (String prefix : List.of("", ">   ", "gpu7: ")) {
      assertThat(outcome(prefix + text.replace("~", "~" + prefix))).isEqualTo(expected);
    }
  }

  /** A letter for each port: active, slow or down. */
  @ParameterizedTest
  @CsvSource({
    "aaaaaaaa, healthy",
    "aadaaaaa, rail-down",
    "aasaaaaa, port-slow",
    "aaaaaaaadd, healthy",
    "aaaaaaaass, healthy",
    "aaaadddd, unknown",
    "ad, healthy",
    "dd, port-down"
  })
  void aMissingRailIsToldFromASpare(String ports, String expected) {
    var text = new StringBuilder();
    for (int i = 0; i < ports.length(); i++) {
      char port = ports.charAt(i);
      text.append(
          "CA 'mlx5_%d'~CA type: MT4129~Port 1:~State: %s~Rate: %d~Link layer: InfiniBand~"
              .formatted(i, port == 'd' ? "Down" : "Active", port == 'a' ? 400 : 200));
    }
    assertThat(outcome(text.toString())).isEqualTo(expected);
  }

  @Test
  void interleavedHostsAreKeptApart() {
    String text =
        """
        gpu1: GPU 00000000:3B:00.0
        gpu2: GPU 00000000:5D:00.0
        gpu1:     GPU Recovery Action : Reboot
        gpu2:     GPU Recovery Action : None
        """;
    assertThat(triage(text).findings())
        .extracting(Finding::host, Finding::device)
        .containsExactly(tuple("gpu1", "0000:3b:00.0"));
  }

  @Test
  void theAnswerSaysWhatWasJudged() {
    assertThat(triage(QUIET + "GPU Recovery Action : None\n# Out of bounds values : 0 OK").judged())
        .containsExactly("kernel-log", "nvidia-smi", "job-log");
  }

  @Test
  void aHarmlessKernelLineDoesNotVouchForTheRest() {
    assertThat(outcome(QUIET + "rocm-smi: unable to open the device")).isEqualTo("unknown");
    assertThat(outcome(QUIET + "some other tool\n".repeat(20))).isEqualTo("unknown");
    assertThat(outcome("$ sudo dmesg\n" + QUIET + "[    1.000000] ACPI: probe failed"))
        .isEqualTo("healthy");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"The Fabric is blue", "| Test | Result |\n| unit | Pass |", "ValueError: x"})
  void otherTextIsRefused(String text) {
    assertThatThrownBy(() -> triage(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("is neither a kernel log");
  }

  @Test
  void inAnExcerptOfSeveralGpusASoundOneHidesNoFault() {
    assertThat(outcome("Remapping Failure Occurred : Yes~Remapping Failure Occurred : No"))
        .isEqualTo("gpu-memory-failed");
    assertThat(outcome("GPU Recovery Action : Reset~GPU Recovery Action : None"))
        .isEqualTo("gpu-recovery-needed");
    assertThat(outcome("HW Slowdown : Active~HW Slowdown : Active")).isEqualTo("gpu-slowdown");
  }
}
