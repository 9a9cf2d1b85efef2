package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.agent.system.Fstab;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilesystemsTest {
  private static final String ROOT = "/dev/nvme0n1p2";
  private static final String DISK = "/dev/md0";
  private static final FilesystemStatus HUNG = new FilesystemStatus.Hung();
  private static final FilesystemStatus FULL = new FilesystemStatus.Usage(1L << 40, 0, 1000, 500);

  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedSystem system = harness.host.system();
  private final MemoryFiles files = harness.host.files();

  @BeforeEach
  void mountAll() {
    system.install("/", "ext4", ROOT);
    system.mount("/raid", "xfs", DISK, "rw", "rw");
    system.install("/home", "nfs4", "nas1:/export/home");
  }

  private void configure(List<String> required, List<String> ignore) {
    DiagnosisRules rules = DiagnosisRules.DEFAULT;
    harness.config =
        harness.config.withRules(
            new DiagnosisRules(
                rules.grace(),
                rules.debounce(),
                rules.ignore(),
                rules.thresholds(),
                rules.log(),
                new MountSettings(required, ignore)));
  }

  private void addToFstab(String line) {
    files.put(Fstab.PATH, files.optionalText(Fstab.PATH).orElseThrow() + line);
  }

  private void aDayPasses() {
    harness.host.kernel().setUptime(Duration.ofDays(11).plusHours(1));
    harness.run(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ro,errors=remount-ro", "rw,emergency_ro", "rw,shutdown"})
  void whatTheKernelHasStoppedNeedsNoPast(String options) {
    assertRaisedAndCleared(
        harness,
        () -> system.mount("/raid", "ext4", DISK, "rw,relatime", options),
        "failed filesystem-read-only /raid",
        () -> system.mount("/raid", "ext4", DISK, "rw,relatime", "rw"));
    system.mount("/raid", "ext4", DISK, "rw,relatime", options);
    assertThat(harness.checkedFindings()).containsExactly("failed filesystem-read-only /raid");
  }

  @Test
  void someKernelsShowItOnlyByRefusingAWrite() {
    system.answer("/", new FilesystemStatus.Failed(FilesystemStatus.EROFS));
    assertThat(harness.checkedFindings()).containsExactly("failed filesystem-read-only /");
  }

  @Test
  void xfsShutsDownAndKeepsItsOptions() {
    system.answer("/raid", new FilesystemStatus.Failed(FilesystemStatus.EIO));
    assertThat(harness.checkedFindings()).containsExactly("failed filesystem-read-only /raid");
  }

  @Test
  void aRemountedRootFailsOnceThatHasLasted() {
    harness.start().run(10);
    system.mount("/", "ext4", ROOT, "ro", "ro");
    assertThat(harness.run(20).findings()).containsExactly("degraded filesystem-read-only /");
    assertThat(harness.run(60).findings()).containsExactly("failed filesystem-read-only /");
    assertThat(harness.checkedFindings()).containsExactly("failed filesystem-read-only /");
  }

  @Test
  void aRemountThroughABindMountIsNotBlamedOnTheKernel() {
    harness.start().run(10);
    system.mount("/raid", "xfs", DISK, "rw", "ro");
    system.mount("/export/raid", "xfs", DISK, "ro", "ro");
    assertThat(harness.run(80).findings()).containsExactly("degraded filesystem-read-only /raid");
  }

  @Test
  void aChangeFromWritableOutlivesTheAgentAndEndsWithTheMount() {
    harness.start().run(10);
    system.mount("/raid", "xfs", DISK, "ro", "ro");
    harness.run(80);
    assertThat(harness.start().run(20).findings())
        .containsExactly("degraded filesystem-read-only /raid");

    system.unmount("/raid");
    harness.run(20);
    system.mount("/raid", "xfs", DISK, "ro", "ro");
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void whatIsMeantToBeReadOnlyIsNoFault() {
    addToFstab("/dev/sdb1 /opt ext4 defaults,ro 0 0\n/dev/sda1 /boot ext4 defaults 0 0");
    system.mount("/opt", "ext4", "/dev/sdb1", "rw", "rw");
    harness.start().run(10);
    system.mount("/opt", "ext4", "/dev/sdb1", "ro", "ro");
    system.mount("/boot", "ext4", "/dev/sda1", "ro", "ro");
    system.mount("/data", "ext4", "/dev/sdc", "ro", "ro");
    system.answer("/data", FULL);
    system.mount("/usr", "ext4", ROOT, "ro", "rw");
    system.mount("/var/lib/kubelet/pods/1/volumes/a", "ext4", "/dev/sdd", "rw", "ro");
    files.put("/proc/self/mountinfo", "1 1 8:2 / / ro - ext4 " + ROOT + " ro");
    assertThat(harness.run(120).everReported()).isEmpty();
  }

  @Test
  void aJobsImageThatTheKernelHasStoppedIsNoFault() {
    system.mount("/scratch/job7", "ext4", "/dev/loop3", "rw", "ro");
    assertThat(harness.start().run(120).findings())
        .containsExactly("info filesystem-read-only /scratch/job7");
  }

  @Test
  void anImageThatFstabMountsIsTheNodesOwn() {
    addToFstab("/var/data.img /data ext4 loop 0 0");
    system.mount("/data", "ext4", "/dev/loop3", "rw", "ro");
    assertThat(harness.start().run(120).findings())
        .containsExactly("failed filesystem-read-only /data");
  }

  @Test
  void aFuseMountThatFstabGivesToAUserIsNotMissing() {
    addToFstab("svc@far: /data fuse.sshfs setuid=svc 0 0");
    system.mount("/data", "fuse.sshfs", "svc@far:", "rw", "rw,user_id=990");
    assertThat(harness.start().run(120).everReported()).isEmpty();
  }

  @Test
  void theOlderTableIsReadToo() {
    files.remove("/proc/1/mountinfo");
    files.put(
        "/proc/mounts", ROOT + " / ext4 ro,relatime 0 0\nnas1:/export/home /home nfs4 rw 0 0");
    assertThat(harness.checkedFindings()).containsExactly("failed filesystem-read-only /");
    files.remove(Fstab.PATH);
    assertThat(harness.checkedFindings()).containsExactly("info filesystem-read-only /");
  }

  @Test
  void aFullRootIsATicketAndFullScratchIsNot() {
    harness.start().run(10);
    system.answer("/", FULL);
    system.answer("/raid", FULL);
    assertThat(harness.run(100).findings())
        .containsExactly("degraded filesystem-full /", "info filesystem-full /raid");
    assertThat(harness.reading(Metric.FILESYSTEM_AVAILABLE, "/")).contains(0.0);

    system.answer("/", new FilesystemStatus.Usage(1L << 40, 6L << 30, 0, 0));
    system.answer("/raid", new FilesystemStatus.Usage(1L << 40, 11L << 30, 0, 0));
    assertThat(harness.run(40).findings()).containsExactly("degraded filesystem-full /");
  }

  @Test
  void inodesRunOutToo() {
    system.answer("/", new FilesystemStatus.Usage(1L << 40, 1L << 39, 1_000_000, 12));
    assertThat(harness.check().findings())
        .singleElement()
        .matches(full -> full.evidence().endsWith("has 12 of 1000000 inodes left"));
  }

  @Test
  void aHangCountsOnceItHasLasted() {
    harness.start().run(10);
    system.answer("/home", HUNG);
    assertThat(harness.run(55).reading(Metric.MOUNT_RESPONDING, "/home")).contains(0.0);
    system.answer("/home", FULL);
    assertThat(harness.run(60).everReported()).isEmpty();

    system.answer("/home", HUNG);
    assertThat(harness.run(100).findings()).containsExactly("failed mount-unresponsive /home");
    assertThat(harness.report().baseline().hostOrEmpty().mounts())
        .containsEntry("/home", new KnownHost.KnownMount("nas1", true));

    system.answer("/home", new FilesystemStatus.NotAsked("no process"));
    assertThat(harness.run(20).faults()).containsExactly("unconfirmed mount-unresponsive /home");
    system.answer("/home", FULL);
    assertThat(harness.run(40).findings()).isEmpty();
  }

  @Test
  void aStaleHandleIsAFaultAndADeniedPermissionIsAnAnswer() {
    system.answer("/home", new FilesystemStatus.Failed(116));
    assertThat(harness.checkedFindings()).containsExactly("failed mount-unresponsive /home");
    system.answer("/home", new FilesystemStatus.Failed(13));
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aMountOfFstabIsMissedAfterARemountOrABootWouldBeOver() {
    harness.start().run(10);
    system.unmount("/home");
    assertThat(harness.run(50).findings()).isEmpty();
    assertThat(harness.run(30).faults()).containsExactly("active mount-missing /home");

    harness.host.kernel().setUptime(Duration.ofMinutes(2));
    assertThat(harness.reboot().run(20).faults()).containsExactly("in-grace mount-missing /home");
  }

  @Test
  void aMountThatIsRetiredFromFstabIsNotMissed() {
    harness.start().run(10);
    aDayPasses();
    files.put(Fstab.PATH, "");
    harness.run(60);
    system.unmount("/home");
    assertThat(harness.run(100).everReported()).isEmpty();
  }

  @Test
  void fstabsOtherNetworkEntries() {
    addToFstab(
        """
        # nas1:/old /old nfs defaults 0 0
        nas1:/a /by\\040hand nfs noauto 0 0
        nas1:/b /optional/ nfs nofail 0 0
        nas1:/c/ /link/c nfs defaults 0 0
        nas1:/d /lazy nfs x-systemd.automount 0 0
        """);
    system.mount("/real/c", "nfs", "nas1:/c", "rw", "rw");
    system.mount("/lazy", "autofs", "systemd-1", "rw", "rw,timeout=0,direct");
    assertThat(harness.checkedFindings()).containsExactly("degraded mount-missing /optional");
  }

  @Test
  void aMountThatNothingAsksForIsMissedOnlyIfItHadStayedForADay() {
    system.mount("/mnt/brief", "nfs", "nas2:/x", "rw", "rw");
    system.mount("/beegfs", "beegfs", "beegfs_nodev", "rw", "rw");
    system.answer("/mnt/brief", HUNG);
    assertThat(harness.start().run(100).findings())
        .containsExactly("degraded mount-unresponsive /mnt/brief");
    system.unmount("/mnt/brief");
    aDayPasses();
    system.unmount("/beegfs");
    List<Finding> faults = harness.run(80).report().findings();
    assertThat(AgentHarness.titles(faults)).containsExactly("degraded mount-missing /beegfs");

    harness.acceptIntoBaseline(faults.getFirst());
    assertThat(harness.run(80).findings()).isEmpty();
  }

  @Test
  void mountsOfJobsPodsAndTheAutomounterAreLeftAlone() {
    system.mount("/users", "autofs", "auto.users", "rw", "rw,timeout=300,indirect");
    Map.of(
            "/users/ada", "nfs4 nas1:/ada rw",
            "/mnt/beeond", "beegfs beegfs_ondemand rw",
            "/raid/bucket", "fuse.sshfs ada@far: rw,user_id=1000",
            "/raid/kubelet/pods/1/volumes/kubernetes.io~nfs/v", "nfs4 nas1:/v rw",
            "/tmp/job41/data", "lustre 192.0.2.1@o2ib:/fs rw")
        .forEach((point, line) -> {
          List<String> words = Texts.words(line);
          system.mount(point, words.get(0), words.get(1), "rw", words.get(2));
          system.answer(point, HUNG);
        });
    harness.start().run(100);
    aDayPasses();
    assertThat(harness.everReported()).isEmpty();
    assertThat(harness.report().baseline().hostOrEmpty().mounts()).containsOnlyKeys("/home");
  }

  @Test
  void aSiteNamesWhatIsRequiredAndWhatIsIgnored() {
    configure(List.of("/scratch", "/auto/sound", "/auto/hung", "/auto/refused"), List.of("/home"));
    system.answer("/home", HUNG);
    system.mount("/auto", "autofs", "auto.all", "rw", "rw,timeout=300");
    system.answer("/auto/hung", HUNG);
    system.answer("/auto/refused", new FilesystemStatus.Failed(2));
    assertThat(harness.checkedFindings())
        .containsExactly(
            "failed mount-missing /auto/refused",
            "failed mount-missing /scratch",
            "failed mount-unresponsive /auto/hung");
  }

  @Test
  void aMountPointInTheSettingsMustBeAbsolute() {
    assertThat(MountSettings.parsePoint("/lustre//fs/")).isEqualTo("/lustre/fs");
    for (String typed : List.of("scratch", "/a/../b", "")) {
      assertThatThrownBy(() -> MountSettings.parsePoint(typed)).hasMessageContaining("absolute");
    }
  }

  @Test
  void aCaptureKeepsTheVerdictAndNoPasswordOrName() throws IOException {
    addToFstab("//secret-server/share /share cifs username=ada,password=hunter2 0 0");
    system.answer("/home", HUNG);
    system.addDrive(0, "SECRET-SERIAL");
    system.setDriveHealth(0, 8, 100, 1);
    byte[] archive = Captures.capture(harness, true);

    assertThat(AgentHarness.titles(Captures.replay(archive).findings()))
        .hasSize(3)
        .isEqualTo(harness.checkedFindings());
    for (String text : Captures.entries(archive).values()) {
      assertThat(text).doesNotContainIgnoringCase("hunter2", "secret-s", "nas1");
    }
  }
}
