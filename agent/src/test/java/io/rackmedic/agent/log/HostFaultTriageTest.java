package io.rackmedic.agent.log;

import static io.rackmedic.agent.log.SavedLogs.triage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.triage.Triage;
import io.rackmedic.core.finding.Health;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults with no Xid in saved logs. The samples are model-written, in the kernel's formats. */
class HostFaultTriageTest {
  private static final String GPU_LISTED =
      "pci 0000:18:00.0: [10de:2330] type 00 class 0x030200 PCIe Endpoint";
  private static final String HUNG = "INFO: task python3:5120 blocked for more than 122 seconds.";
  private static final String SOFT = "watchdog: BUG: soft lockup - CPU#7 stuck for 26s! [a:51]";
  private static final String IN_NVIDIA = " os_acquire_rwlock_write+0x35/0x60 [nvidia]";
  private static final String RESET =
      "NVRM: nvAssertOkFailedNoLog: Assertion failed: Reset required [NV_ERR_RESET_REQUIRED]"
          + " (0x62)";
  private static final String FATAL_ON_BRIDGE =
      "pcieport 0000:15:01.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer";

  private static List<String> titles(String log) throws IOException {
    Triage.Result result = triage(log.getBytes(UTF_8));
    assertThat(result.blindSpots()).isEmpty();
    return result.findings().stream()
        .map(finding ->
            (finding.host() == null ? "" : finding.host() + ": ")
                + finding.shownSeverity().word()
                + " "
                + finding.title())
        .toList();
  }

  private static List<String> findings(String... lines) throws IOException {
    return titles(
        String.join("\n", lines).lines().map("[  812.004211] "::concat).collect(joining("\n")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '"',
      textBlock =
"""
EDAC MC1: 1 UE memory read error on CPU_SrcID#0_MC#1_Chan#0_DIMM#0 (channel:0) => failed memory-error CPU_SrcID#0_MC#1_Chan#0_DIMM#0
EDAC MC0: 1 UE on mc#0csrow#0channel#3 (csrow:0 channel:3) => failed memory-error mc#0csrow#0channel#3
EDAC MC0: 1 UE Multi-bit ECC on P0 CHANNEL C DIMM 0 (node:0 card:2) => failed memory-error P0 CHANNEL C DIMM 0
EDAC MC0: 1 CE Cannot decode normalized address on mc#0csrow#3channel#0 (csrow:3) => info memory-error-rate mc#0csrow#3channel#0
EDAC MC0: 31 CE memory scrubbing error on DIMM_A1 (channel:0) => degraded memory-error-rate DIMM_A1
Memory failure: 0x5d21a: Sending SIGBUS to a:51 due to hardware memory corruption => failed memory-error memory
mce: [Hardware Error]: CPU 3: Machine Check Exception: 5 Bank 4: b200000000070f0f => failed machine-check CPU 3
mce: [Hardware Error]: CPU 3: Machine Check: 0 Bank 7: bc00000001010090 => degraded machine-check CPU 3
mce: [Hardware Error]: CPU 3: Machine Check: 0 Bank 7: 8c00004000010090 => info machine-check CPU 3
mce: [Hardware Error]: CPU 0: Machine Check: 0 Bank 4: a600000000020408 => info machine-check CPU 0
[Hardware Error]: CPU:9 (19:1:1) MC0_STATUS[-|UE|MiscV|AddrV|-|-|-|-|Poison|-]: 0xbc00080001010135 => failed machine-check CPU 9
[Hardware Error]: CPU:0 (19:1:1) MC17_STATUS[Over|CE|MiscV|AddrV|-|-|SyndV|CECC|-|-|-]: 0xdc2040000000011b => info machine-check CPU 0
nvme nvme2: Removing after probe failure status: -19 => failed nvme-failed nvme2
nvme nvme2: controller is down; will reset: CSTS=0xffffffff, PCI_STATUS=0xffff => degraded nvme-failed nvme2
nvme nvme2: I/O 7 QID 3 timeout, aborting => info nvme-failed nvme2
nvme 0000:05:00.0: I/O 7 QID 3 timeout, reset controller => degraded nvme-failed 0000:05:00.0
XFS (dm-2): Log I/O Error Detected.  Shutting down filesystem => failed filesystem-read-only dm-2
XFS (md0): Filesystem has been shut down due to log error (0x2). => failed filesystem-read-only md0
BTRFS info (device sda3: state EA): forced readonly => failed filesystem-read-only sda3
blk_update_request: I/O error, dev sda, sector 2048 op 0x1:(WRITE) flags 0x0 => degraded disk-error sda
Oops: general protection fault, probably for non-canonical address 0xdead: 0000 [#1] SMP => degraded kernel-crash kernel
Internal error: Oops: 0000000096000004 [#1] SMP => degraded kernel-crash kernel
rcu: INFO: rcu_sched self-detected stall on CPU => info kernel-stall kernel
watchdog: CPU3: Watchdog detected hard LOCKUP on cpu 3 => degraded kernel-stall kernel
nfs: server files1 not responding, timed out => info file-server-silent files1
LNetError: 77:0:(o2iblnd_cb.c:3402:kiblnd_check_conns()) Timed out RDMA with 192.0.2.9@o2ib1 (32) => info file-server-silent 192.0.2.9@o2ib1
nvidia 0000:18:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0021] => degraded iommu-fault 0000:18:00.0
""")
  void aMessageNamesItsPart(String line, String finding) throws IOException {
    assertThat(findings(line)).containsExactly(finding);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EDAC MC: Ver: 3.0.0",
        "EDAC MC0: Giving out device to module i10nm_edac controller Intel_10nm Socket#0 IMC#0",
        "mce: [Hardware Error]: Machine check events logged",
        "mce: CPU0: Thermal monitoring enabled (TM1)",
        "GHES: APEI firmware first mode is enabled by APEI bit and WHEA _OSC.",
        "BERT: [Hardware Error]: Skipped 1 error records",
        "{1}[Hardware Error]: event severity: info",
        "NMI watchdog: Enabled. Permanently consumes one hw-PMU counter.",
        "Kernel command line: panic=10 softlockup_panic=1 pci=realloc",
        "soft offline: 0x5d21a: page migration failed",
        "nvme nvme0: Shutdown timeout set to 10 seconds",
        "nvme nvme0: Device not ready; aborting shutdown, CSTS=0x1",
        "nvme nvme4: Removing ctrl: NQN \"nqn.2014-08.org.nvmexpress.discovery\"",
        "EXT4-fs (sda2): re-mounted. Opts: errors=remount-ro",
        "EXT4-fs (sda2): INFO: recovery required on readonly filesystem",
        "EXT4-fs (loop3): Remounting filesystem read-only",
        "XFS (rbd0): Log I/O Error Detected. Shutting down filesystem",
        "XFS (dm-4): User initiated shutdown received. Shutting down filesystem",
        "blk_update_request: I/O error, dev fd0, sector 0 op 0x0:(READ) flags 0x0",
        "I/O error, dev sr0, sector 64 op 0x0:(READ) flags 0x80700",
        "I/O error, dev sda, sector 2048 op 0x3:(DISCARD) flags 0x0",
        "Buffer I/O error on dev dm-3, logical block 0, async page read",
        "traps: python3[5120] general protection fault ip:7f3a sp:7ffd error:0 in libc.so.6",
        "python3[5120]: segfault at 0 ip 00007f3a sp 00007ffd error 4 in libcuda.so.1",
        "Memory cgroup out of memory: Killed process 5120 (python3)\nCall Trace:\n" + IN_NVIDIA,
        "WARNING: CPU: 3 PID: 51 at nv.c:4990 nv_set_system_power_state+0x2c/0x3d [nvidia]",
        "NVRM: nvAssertFailedNoLog: Assertion failed: (status == NV_OK) || (status =="
            + " NV_ERR_GPU_IS_LOST)",
        "NVRM: nvCheckOkFailedNoLog: Check failed: Out of memory [NV_ERR_NO_MEMORY] (0x00000051)",
        "DMAR: [DMA Read NO_PASID] Request device [00:02.0] fault addr 0x0 [fault reason 0x06]",
        "x86/amd: Previous system reset reason [0x00080800]: software wrote 0x6 to reset control"
            + " register 0xCF9",
        "pci 0000:18:00.0: BAR 6: failed to assign [mem size 0x00080000 pref]",
        "pci 0000:18:00.0: BAR 8: failed to assign [mem size 0x2000000000 64bit pref]",
        "pci 0000:18:00.0: BAR 5: failed to assign [io  size 0x0080]",
        "pci 0000:18:00.0: VF BAR 0 [mem size 0x00800000 64bit pref]: failed to assign",
        "pci 0000:05:00.0: BAR 0: failed to assign [mem size 0x00004000]",
        "pci 0000:18:00.0: BAR 2: failed to assign [mem size 0x2000000000 64bit pref]\n"
            + "pci 0000:18:00.0: BAR 2: assigned [mem 0x22000000000-0x23fffffffff 64bit pref]"
      })
  void healthyLookAlikesRaiseNothing(String lines) throws IOException {
    assertThat(findings(GPU_LISTED, lines)).isEmpty();
  }

  @Test
  void eachSectionOfAFirmwareRecordIsJudgedByItsOwnSeverityAndPart() throws IOException {
    String record =
        """
        Hardware error from APEI Generic Hardware Error Source: 4
        event severity: recoverable
         Error 0, type: corrected
         fru_text: CorrectedErr
          section_type: memory error
          node: 1 card: 2 module: 0 rank: 1 bank: 3
          DIMM location: not present. DMI handle: 0x0000
         Error 1, type: recoverable
         fru_text: B7
          section_type: memory error
         Error 2, type: recoverable
          section_type: PCIe error
          device_id: 0000:9A:00.0
          vendor_id: 0x15b3, device_id: 0x1021
        event severity: fatal
         Error 0, type: fatal
          section_type: memory error
          DIMM location: P1 DIMM C1
        """;
    assertThat(findings(record.replaceAll("(?m)^(?=.)", "{7}[Hardware Error]: ")))
        .containsExactly(
            "failed memory-error B7",
            "failed memory-error P1 DIMM C1",
            "degraded hardware-error 0000:9a:00.0",
            "info memory-error-rate node 1 card 2 module 0");
  }

  @ParameterizedTest
  @CsvSource({
    "Jan 31 23:59:00, Feb  1 00:01:00, degraded",
    "2026-09-30T23:59:00+00:00, 2026-10-01T00:01:00+00:00, degraded",
    "Feb 29 01:00:00, Mar  1 23:00:00, info",
    "Jan  1 23:59:00, Feb  2 00:01:00, info"
  })
  void aBurstOfErrorsCountsAcrossTheEndOfAMonth(String first, String second, String severity)
      throws IOException {
    String line = "%s gpu1 kernel: EDAC MC0: 6 CE memory read error on DIMM_A1 (channel:0)\n";
    assertThat(titles(line.formatted(first) + line.formatted(second)))
        .containsExactly("gpu1: " + severity + " memory-error-rate DIMM_A1");
  }

  @Test
  void aPoisonedPageIsToldOfByItsDimm() throws IOException {
    assertThat(
            findings(
                "Memory failure: 0x5d21a: recovery action for dirty LRU page: Recovered",
                "EDAC MC0: 1 UE memory read error on DIMM_B2 (channel:1)"))
        .containsExactly("failed memory-error DIMM_B2");
  }

  @Test
  void aTraceBlamesNvidiaOnlyForItsOwnReliableFrames() throws IOException {
    assertThat(findings(HUNG, "Call Trace:", IN_NVIDIA))
        .containsExactly("degraded gpu-driver-stuck nvidia");
    assertThat(
            findings("Oops: 0002 [#1] SMP", " [<ffffffffa09c376e>] uvm_a+0x1e/0x40 [nvidia_uvm]"))
        .containsExactly("failed gpu-driver-crash nvidia");
    for (String between :
        List.of(
            " </TASK>",
            "Call Trace:",
            "------------[ cut here ]------------",
            " os_dump_stack+0xe/0x20 [nvidia]")) {
      assertThat(findings(HUNG, "Call Trace:", " schedule+0x69/0x110", between, IN_NVIDIA))
          .containsExactly("info kernel-stall kernel");
    }
    assertThat(
            findings(
                "BUG: kernel NULL pointer dereference, address: 0000000000000008",
                "Oops: 0000 [#1] SMP NOPTI",
                "Modules linked in: nvidia_uvm(POE) nvidia(POE)",
                "RIP: 0010:xfs_buf_rele+0x2c/0x130 [xfs]",
                " ? _nv012345rm+0x2c/0x130 [nvidia]"))
        .containsExactly("degraded kernel-crash kernel");
    assertThat(findings(SOFT.replace("[a:51]", "[[nvidia]:51]")))
        .containsExactly("info kernel-stall kernel");
    assertThat(titles("[100.000000] " + SOFT + "\n[900.000000]" + IN_NVIDIA))
        .containsExactly("info kernel-stall kernel");
  }

  @Test
  void stallsAreATicketOnlyIfTheyRepeatAndNoFileServerIsTheCause() throws IOException {
    assertThat(findings(SOFT, HUNG)).containsExactly("info kernel-stall kernel");
    assertThat(findings(SOFT, HUNG, HUNG)).containsExactly("degraded kernel-stall kernel");
    assertThat(findings((HUNG + "\nCall Trace:\n nfs_wb_all+0x2c/0x190 [nfs]\n").repeat(9)))
        .containsExactly("info file-server-silent network filesystem");
    String daily =
        "{\"__REALTIME_TIMESTAMP\":\"177%d000000000000\",\"MESSAGE\":\"" + SOFT + "\"}\n";
    assertThat(titles(daily.formatted(1) + daily.formatted(2) + daily.formatted(3)))
        .containsExactly("info kernel-stall kernel");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sd 6:0:0:0: [sdb] Attached SCSI removable disk",
        "scsi host6: usb-storage 1-2:1.0\nsd 6:0:0:0: [sdb] Attached SCSI disk",
        "scsi host6: iSCSI Initiator over TCP/IP\nsd 6:0:0:1: [sdb] Attached SCSI disk",
        "usb 1-2: USB disconnect, device number 4"
      })
  void aDiskThatIsNotTheNodesOwnIsNoFault(String sign) throws IOException {
    String errors =
        "I/O error, dev sdb, sector 2048 op 0x1:(WRITE)\n"
            + "EXT4-fs (sdb1): Remounting filesystem read-only";
    assertThat(findings(sign, errors)).isEmpty();
    assertThat(findings(sign, "sd 0:0:0:0: [sdb] Attached SCSI disk", errors))
        .containsExactly("failed filesystem-read-only sdb1", "degraded disk-error sdb");
  }

  @Test
  void aFatalErrorOnABridgeFailsOnlyAboveAGpu() throws IOException {
    String failed = "failed gpu-bridge-error 0000:15:01.0";
    String degraded = "degraded pcie-error 0000:15:01.0";
    String bridge = "pci 0000:15:01.0: PCI bridge to [bus %s]";
    assertThat(findings(GPU_LISTED, bridge.formatted("16-1b"), FATAL_ON_BRIDGE))
        .containsExactly(failed);
    assertThat(findings(GPU_LISTED, bridge.formatted("16"), FATAL_ON_BRIDGE))
        .containsExactly(degraded);
    assertThat(
            findings(
                GPU_LISTED,
                bridge.formatted("16-1b"),
                "pcieport 0000:15:01.0: AER: Uncorrected (Fatal) error received: 0000:1b:00.0"))
        .as("the error is a neighbour's")
        .containsExactly(degraded);
    String recovery =
        "nvidia 0000:18:00.0: AER: can't recover (no error_detected callback)\n"
            + "pcieport 0000:15:01.0: AER: device recovery failed";
    assertThat(findings(FATAL_ON_BRIDGE, recovery)).contains(failed).doesNotContain(degraded);
    assertThat(findings(FATAL_ON_BRIDGE.replace("(Fatal", "(Non-Fatal"), recovery))
        .allMatch(finding -> finding.startsWith("degraded"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DMAR: [DMA Read NO_PASID] Request device [0x18:0x00.0] fault addr 0x1000",
        "DMAR: [DMA Write] Request device [18:00.0] PASID ffffffff fault addr b0139000",
        "AMD-Vi: Event logged [IO_PAGE_FAULT device=0000:18:00.0 domain=0x0021 address=0x1000]",
        "arm-smmu-v3 arm-smmu-v3.5.auto: event: F_TRANSLATION client: 0000:18:00.0 sid: 0x1800"
      })
  void anIommuFaultCountsForAGpuOrWhenItRepeatsOnAnUnknownCard(String fault) throws IOException {
    String found = "degraded iommu-fault 0000:18:00.0";
    assertThat(findings(GPU_LISTED, fault)).containsExactly(found);
    assertThat(findings(fault)).isEmpty();
    assertThat(findings(fault, fault)).containsExactly(found);
    assertThat(findings("pci 0000:18:00.0: [1b4b:9230] type 00 class 0x010601", fault, fault))
        .isEmpty();
  }

  @Test
  void anUnassignedBarNamesEachGpuAndAsksForNoReboot() throws IOException {
    String bar =
        "NVRM: This PCI I/O region assigned to your NVIDIA device is invalid:\n"
            + "NVRM: BAR2 is 0M @ 0x0 (PCI:0000:%s:00.0)";
    assertThat(
            findings(
                bar.formatted("18"),
                bar.formatted("2a"),
                "NVRM: The NVIDIA probe routine failed for 2 device(s)."))
        .containsExactly(
            "failed gpu-bar-unassigned 0000:18:00.0", "failed gpu-bar-unassigned 0000:2a:00.0");
    assertThat(
            findings(
                GPU_LISTED,
                "pci 0000:18:00.0: BAR 2: failed to assign [mem size 0x2000000000 64bit pref]",
                "pci 0000:18:00.0: BAR 0: assigned [mem 0xc0000000-0xc0ffffff]"))
        .containsExactly("failed gpu-bar-unassigned 0000:18:00.0");
  }

  @Test
  void theDriversOwnWordsGiveWayOnlyToAnXidThatExplainsThem() throws IOException {
    assertThat(findings("NVRM: Xid (PCI:0000:18:00): 119, Timeout", RESET))
        .containsExactly("failed gpu-xid 119 0000:18:00.0");
    assertThat(findings("NVRM: Xid (PCI:0000:18:00): 13, Graphics Exception", RESET))
        .startsWith("failed gpu-reset-needed nvidia");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " (PCI:...):",
        " (PCI:xxxx:xx:xx):",
        " (PCI:0000:XX:00):",
        " (PCI:0000:3b:??):",
        " (PCI: 0000:**:00):",
        " (PCI:<redacted>):",
        " (PCI:[REDACTED]):",
        " (PCI:(removed)):",
        " (PCI:):",
        " ():",
        " (\u2026)",
        " [redacted]:",
        " ...:",
        ":",
        ""
      })
  void anXidCountsWhateverHasBecomeOfItsAddress(String address) throws IOException {
    assertThat(
            findings(
                "NVRM: Xid" + address + " 79, pid=7, name=a: 13, GPU has fallen off the bus.",
                "NVRM: Xid (PCI:0000:18:00): 31, MMU Fault"))
        .containsExactly("failed gpu-xid 79 nvidia", "info gpu-xid 31 0000:18:00.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NODE: [  812.004211] TEXT",
        "NODE: TEXT",
        "Mar  2 08:00:01 NODE kernel: TEXT",
        "loghost: 2026-03-02T08:00:01+00:00 NODE kernel: [  812.004211] TEXT",
        "Mar  2 08:00:01 NODE kern.err kernel: TEXT",
        "<4>1 2026-03-02T08:00:01Z NODE kernel - - - TEXT",
        "{\"_HOSTNAME\":\"NODE\",\"_TRANSPORT\":\"kernel\",\"MESSAGE\":\"TEXT\"}",
        "---------------\nNODE\n---------------\n[  812.004211] TEXT",
        "NODE | CHANGED | rc=0 >>\n[  812.004211] TEXT"
      })
  void eachHostIsJudgedByItselfAndNamed(String form) throws IOException {
    String xid = "NVRM: Xid (PCI:0000:18:00): 79, GPU has fallen off the bus.";
    String log =
        Stream.of(
                "1" + xid,
                "2" + xid,
                "1" + HUNG,
                "2" + HUNG,
                "3" + HUNG,
                "3" + IN_NVIDIA,
                "4" + SOFT)
            .map(line ->
                form.replace("NODE", "gpu" + line.charAt(0)).replace("TEXT", line.substring(1)))
            .collect(joining("\n"));
    assertThat(titles(log))
        .containsExactly(
            "gpu1: failed gpu-xid 79 0000:18:00.0",
            "gpu2: failed gpu-xid 79 0000:18:00.0",
            "gpu3: degraded gpu-driver-stuck nvidia",
            "gpu1: info kernel-stall kernel",
            "gpu2: info kernel-stall kernel",
            "gpu4: info kernel-stall kernel");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kernel: ",
        "Mar  2 08:00:01 kernel: ",
        "[ 8.000000] kernel: ",
        "the kernel said: "
      })
  void aLineThatNamesNoHostGivesNone(String prefix) throws IOException {
    assertThat(titles(prefix + RESET)).containsExactly("failed gpu-reset-needed nvidia");
  }

  @Test
  void theIndentedRestOfAMessageBelongsToItsHost() throws IOException {
    assertThat(
            titles(
                """
                Mar  2 08:00:01 gpu1 kernel: NVRM: This PCI I/O region assigned to your NVIDIA device is invalid:
                                             NVRM: BAR2 is 0M @ 0x0 (PCI:0000:18:00.0)
                """))
        .containsExactly("gpu1: failed gpu-bar-unassigned 0000:18:00.0");
  }

  @Test
  void hostsBeyondTheLimitAreNotPassedOverInSilence() throws IOException {
    String log =
        IntStream.rangeClosed(0, SavedKernelLog.MAX_HOSTS)
            .mapToObj(host -> "gpu" + host + ": [ 8.000000] nvme nvme0: pci function 0000:05:00.0")
            .collect(joining("\n"));
    assertThat(triage(log.getBytes(UTF_8)).health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void aLogWhoseDatesAreInAnotherLanguageIsALog() throws IOException {
    assertThat(titles("[lun. m\u00e4r  2 08:00:01 2026] [   5120]  1000  5120  88 python3"))
        .isEmpty();
  }
}
