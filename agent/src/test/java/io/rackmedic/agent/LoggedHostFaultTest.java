package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Faults with no Xid on a running node. The messages are model-written, in the kernel's formats.
 */
class LoggedHostFaultTest {
  private static final String GPU = SimulatedGpus.address(0);
  private static final String BRIDGE = "0000:15:01.0";
  private static final String UNCORRECTED = "EDAC MC0: 1 UE memory read error on DIMM_B2 (slot:0)";
  private static final String RESET = "NVRM: Check failed: Reset required [NV_ERR_RESET_REQUIRED]";
  private static final String HUNG = "INFO: task alice_llm:51 blocked for more than 122 seconds.";
  private static final String ROOT = "22 1 259:2 / / rw - ext4 /dev/nvme0n1p2 rw";
  private static final long BOOTED = 1_770_000_000;
  private static final String PANIC =
      "<0>[  812.004211] Kernel panic - not syncing: Fatal exception";
  private static final String CRASHED = "degraded last-boot-crashed kernel";

  private final AgentHarness harness = new AgentHarness(1, 1);
  private final SimulatedHost host = harness.host;

  private List<String> log(String... messages) {
    Stream.of(messages).flatMap(String::lines).forEach(host.kernel()::log);
    return harness.run(4).findings();
  }

  private List<String> findingsAfter(Duration sinceStart) {
    host.kernel().setUptime(Duration.ofDays(10).plus(sinceStart));
    return harness.run(5).findings();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '"',
      textBlock =
"""
NVRM: Check failed: GPU lost from the bus [NV_ERR_GPU_IS_LOST] (0x0000000F) => failed gpu-unreachable nvidia
NVRM: Check failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062) => failed gpu-reset-needed nvidia
NVRM: Assertion failed: GSP timed out. Triggering TDR. => degraded gpu-firmware-error nvidia
NVRM: knvlinkDiscoverPostRxDetLinks_GH100: Getting peer1's postRxDetLinkMask failed! => degraded nvlink-discovery-failed nvidia
NVRM: BAR2 is 0M @ 0x0 (PCI:0000:18:00.0) => failed gpu-bar-unassigned 0000:18:00.0
Oops: 0000 [#1] SMP;RIP: 0010:_nv012345rm+0x2c/0x130 [nvidia] => failed gpu-driver-crash nvidia
INFO: task a:51 blocked for more than 122 seconds.; uvm_a+0x1e/0x40 [nvidia_uvm] => degraded gpu-driver-stuck nvidia
DMAR: [DMA Write NO_PASID] Request device [18:00.0] fault addr 0x1000 => degraded iommu-fault 0000:18:00.0
Oops: 0000 [#1] SMP => degraded kernel-crash kernel
NMI watchdog: Watchdog detected hard LOCKUP on cpu 7 => degraded kernel-stall kernel
I/O error, dev nvme0n1, sector 2048 op 0x1:(WRITE) => degraded disk-error nvme0n1
nvme nvme0: I/O 7 QID 3 timeout, reset controller => degraded nvme-failed nvme0
nfs: server files1 not responding, still trying => info file-server-silent files1
{1}[Hardware Error]: event severity: recoverable;{1}[Hardware Error]:   device_id: 0000:05:00.0 => degraded hardware-error 0000:05:00.0
[Hardware Error]: event severity: fatal;[Hardware Error]:  fru_text: CPU1 => degraded hardware-error CPU1
mce: [Hardware Error]: CPU 2: Machine Check: 0 Bank 5: bea0000000000108 => degraded machine-check CPU 2
""")
  void aMessageIsRaisedAndAgesOutOnANodeThatWorks(String lines, String finding) {
    assertThat(harness.start().findings()).isEmpty();
    assertThat(log(lines.split(";", -1))).containsExactly(finding);
    assertThat(harness.checkedFindings()).containsExactly(finding);
    assertThat(findingsAfter(Duration.ofMinutes(9))).containsExactly(finding);
    assertThat(findingsAfter(Duration.ofHours(25))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        UNCORRECTED + "| memory-error DIMM_B2",
        "mce: [Hardware Error]: CPU 2: Machine Check Exception: 7 Bank 1: bd80000000100134"
            + "| machine-check CPU 2"
      })
  void brokenHardwareStaysUntilItIsAccepted(String message, String fault) {
    harness.start();
    log(message);
    harness.start();
    assertThat(findingsAfter(Duration.ofDays(9))).containsExactly("failed " + fault);
    harness.accept(harness.report().findings().getFirst().key());
    assertThat(harness.run(5).start().findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "NVRM: | GPU lost from the bus [NV_ERR_GPU_IS_LOST]",
        "NVRM: | GPU lost, skipping",
        "NVRM: | GPU has fallen off the bus",
        "NVRM: Xid (PCI: | 0000:18:00): 79, x",
        "MCE 0x | hardware memory"
      })
  void aUsersNamesInASegfaultAreNoDriversWords(String process, String file) {
    harness.start();
    assertThat(
            log(
                process
                    + "[4242]: segfault at 0 ip 0000000000401126 sp 00007ffd error 6 in "
                    + file
                    + "[401000+1000]"))
        .isEmpty();
  }

  @Test
  void whatACloudVolumeLogsTooIsLeftToTheReadings() {
    harness.start();
    assertThat(log("nvme nvme1: Disabling device after reset failure: -19"))
        .containsExactly("info nvme-failed nvme1");
  }

  @Test
  void aPoisonedPageIsATicketSinceItMayBeAGpusOrAVms() {
    harness.start();
    assertThat(log("Memory failure: 0x5d21a: recovery action for dirty LRU page: Recovered"))
        .containsExactly("degraded memory-error memory");
    assertThat(findingsAfter(Duration.ofDays(2))).containsExactly("degraded memory-error memory");
  }

  @Test
  void whatWasLoggedLongBeforeTheFirstStartIsNoFault() {
    Stream.of(UNCORRECTED, RESET, "Oops: 0000 [#1] SMP", " _nv012345rm+0x2c/0x130 [nvidia]")
        .forEach(host.kernel()::log);
    host.kernel().setUptime(Duration.ofDays(40));
    assertThat(harness.start().run(5).findings()).isEmpty();
    assertThat(harness.everReported()).isEmpty();
  }

  @Test
  void aRestartCountsNoStallTwiceAndStillKnowsAUsbDisk() {
    harness.start();
    log("scsi host6: usb-storage 1-2:1.0", "sd 6:0:0:0: [sdb] Attached SCSI disk", HUNG, HUNG);
    assertThat(harness.start().start().findings()).containsExactly("info kernel-stall kernel");
    assertThat(log("I/O error, dev sdb, sector 2048 op 0x1:(WRITE)", HUNG))
        .containsExactly("degraded kernel-stall kernel");
  }

  @Test
  void aReportThatIsReadHalfWayIsNotJudgedByItsHead() {
    harness.start();
    host.kernel().log("Oops: 0000 [#1] SMP");
    harness.run(1);
    log("RIP: 0010:_nv012345rm+0x2c/0x130 [nvidia]", "---[ end trace 0000000000000000 ]---");
    assertThat(harness.everReported()).extracting(Finding::kind).containsOnly("gpu-driver-crash");
  }

  @Test
  void aSymptomEndsWithItsXidUntilItIsLoggedAgain() {
    String xid = "NVRM: Xid (PCI:0000:18:00): ";
    harness.start();
    assertThat(log(xid + "119, Timeout", RESET)).containsExactly("failed gpu-xid 119 " + GPU);
    assertThat(log(xid + "154, GPU recovery action changed from 0x1 (GPU Reset) to 0x0 (None)"))
        .allMatch(finding -> finding.startsWith("info"));
    assertThat(log(RESET)).startsWith("failed gpu-reset-needed nvidia");
  }

  @Test
  void aResetOfAllGpusEndsTheDriversCallForOne() {
    harness.start();
    log(RESET);
    harness.order(new Action.ResetGpu(List.of()));
    assertThat(harness.run(5).faults()).containsExactly("over gpu-reset-needed nvidia");
  }

  @ParameterizedTest
  @CsvSource({"27, failed gpu-bridge-error", "23, degraded pcie-error"})
  void sysfsSaysWhetherABridgeIsAboveAGpu(int lastBus, String finding) {
    addBridge(lastBus);
    harness.start();
    assertThat(log("pcieport " + BRIDGE + ": DPC: containment event, status:0x1f01"))
        .containsExactly(finding + " " + BRIDGE);
    assertThat(findingsAfter(Duration.ofMinutes(61))).allMatch(left -> left.startsWith("info"));
  }

  private void addBridge(int lastBus) {
    String home = host.kernel().addPciDevice(BRIDGE, 0x8086, 0x352a, 0x060400, "pcieport");
    host.files().put(home + "secondary_bus_number", 0x16);
    host.files().put(home + "subordinate_bus_number", lastBus);
  }

  @ParameterizedTest
  @CsvSource({"false, over", "true, active"})
  void aBridgesErrorFromOurOwnResetIsOverUnlessItCameBeforeToo(boolean before, String status) {
    String error = "pcieport " + BRIDGE + ": DPC: containment event, status:0x1f01";
    addBridge(27);
    harness.start();
    log(before ? error : "nothing of note");
    host.control()
        .watch(launch -> {
          if (launch.arguments().contains("--gpu-reset")) {
            host.kernel().log(error);
          }
        });
    harness.order(new Action.ResetGpu(List.of()));
    assertThat(harness.run(5).faults()).containsExactly(status + " gpu-bridge-error " + BRIDGE);
  }

  @Test
  void aFilesystemIsNamedByItsMountPointAlsoOnceItsDiskHasGone() {
    host.files().put("/sys/class/block/dm-2/dev", "253:2");
    host.files()
        .put("/proc/1/mountinfo", ROOT + "\n31 22 253:2 / /scratch rw - xfs /dev/mapper/a rw");
    harness.start();
    log("XFS (dm-2): Log I/O Error Detected. Shutting down filesystem");
    log("XFS (dm-3): Ending clean mount");
    host.files().remove("/sys/class/block/dm-2");
    assertThat(findingsAfter(Duration.ofMinutes(3)))
        .containsExactly("info filesystem-read-only /scratch");
  }

  @Test
  void aPodsVolumeAndARemovableDiskAreNoFault() {
    host.files().put("/sys/class/block/sdc/removable", 1);
    host.files()
        .put(
            "/proc/1/mountinfo",
            ROOT
                + "\n"
                + "31 22 8:16 / /var/lib/kubelet/plugins/kubernetes.io/csi/a rw - ext4 /dev/sdb"
                + " rw");
    harness.start();
    assertThat(
            log(
                "EXT4-fs (sdb): Remounting filesystem read-only",
                "I/O error, dev sdc, sector 2048 op 0x1:(WRITE)"))
        .isEmpty();
  }

  private List<String> boot(long at) {
    host.files().put("/proc/stat", "cpu 1 2 3\nbtime " + at);
    host.kernel().boot();
    host.kernel().setUptime(Duration.ofMinutes(10));
    return harness.start().run(2).findings();
  }

  private static String efi(long at, int part) {
    return "dmesg-efi_pstore-%d%02d001".formatted(at, part);
  }

  @Test
  void aPanicIsToldOfInTheNextBootOnlyAndForADay() {
    assertThat(boot(BOOTED)).isEmpty();
    long at = BOOTED + 5000;
    String folder = "/var/lib/systemd/pstore/" + at + "/001/";
    host.files().put(folder + efi(at, 2), "Panic#2 Part2\n<4>[  812.004000] Oops: 0000 [#1] SMP");
    host.files()
        .put(
            folder + efi(at, 1),
            "Panic#2 Part1\n<4>[  812.004100] RIP: 0010:_nv01rm+0x2c/0x130 [nvidia]\n" + PANIC);
    assertThat(boot(at + Duration.ofDays(3).toSeconds())).containsExactly(CRASHED);
    assertThat(harness.report().findings().getFirst().evidence())
        .contains(Instant.ofEpochSecond(at).toString(), "Fatal exception", "(in nvidia)");
    assertThat(harness.start().findings()).containsExactly(CRASHED);
    assertThat(findingsAfter(Duration.ZERO)).isEmpty();
    assertThat(boot(at + 600)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "300, Panic#1, Fatal exception, true",
    "900000, Panic#1, Fatal exception, false",
    "300, Oops#1, Fatal exception, false",
    "300, Panic#1, sysrq triggered crash, false"
  })
  void withNoMemoryOnlyAPanicJustBeforeThisBootCounts(
      long before, String head, String reason, boolean counts) {
    host.files()
        .put(
            "/sys/fs/pstore/dmesg-erst-" + (((BOOTED - before) << 32) + 1),
            head + " Part1\n" + PANIC.replace("Fatal exception", reason));
    assertThat(boot(BOOTED)).isEqualTo(counts ? List.of(CRASHED) : List.of());
  }

  @Test
  void aRecordWithNoDateCountsWhenItIsNew() {
    String path = "/sys/fs/pstore/dmesg-ramoops-0";
    host.files().put(path, "Panic#1 Part1\n" + PANIC);
    assertThat(boot(BOOTED)).isEmpty();
    host.files().put(path, "Panic#1 Part1\n" + PANIC.replace("812", "77"));
    assertThat(boot(BOOTED + 600)).containsExactly(CRASHED);
    assertThat(boot(BOOTED + 1200)).isEmpty();
  }

  @Test
  void aMaskedCaptureKeepsTheFaultsAndNoNames() throws IOException {
    host.files().put("/proc/stat", "btime " + BOOTED);
    host.kernel().boot();
    host.files()
        .put(
            "/sys/fs/pstore/" + efi(BOOTED - 300, 1),
            "Panic#1 Part1\n<5>[    0.100000] Kernel command line: token=hunter2\n" + PANIC);
    Stream.of(HUNG, " uvm_a+0x1e/0x40 [nvidia_uvm]", "usb 1-2: SerialNumber: hunter2")
        .forEach(host.kernel()::log);
    byte[] archive = Captures.capture(harness, true);
    assertThat(Captures.entries(archive).toString()).doesNotContain("hunter2", "alice");
    assertThat(AgentHarness.titles(Captures.replay(archive).findings()))
        .containsExactly("degraded gpu-driver-stuck nvidia", CRASHED);
  }
}
