package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.wire.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which restarting openibd can strand a node. */
class OpenibdTest {
  private static final Action ACTION = new Action.RestartOpenibd();
  private static final String RESTART = OpenibdStandIn.PROGRAM + " restart";
  private static final String START = OpenibdStandIn.PROGRAM + " start";
  private static final String LUSTRE = "10.1.0.9@o2ib:/fs /scratch lustre rw 0 0";

  private final RepairHarness repairs = new RepairHarness();
  private final AgentHarness harness = repairs.harness;
  private final SimulatedHost host = repairs.host;
  @TempDir Path tree;

  @BeforeEach
  void installOpenibdAndInterfaces() throws IOException {
    new OpenibdStandIn(host, tree).install();
    host.files().put("/sys/class/net/ib0/type", 32);
    host.files().put("/sys/class/net/ib0/flags", "0x1003");
    host.files().putLink("/sys/class/net/ens1/device/driver", "mlx5_core");
    host.files().putLink("/sys/class/net/ens1/upper_bond0", "bond0");
    host.files().putLink("/sys/class/net/bond0/upper_bond0.7", "bond0.7");
    defaultRouteThrough("eno1");
    host.files()
        .put(
            "/proc/net/ipv6_route",
            ipv6Route("fd01", "40", "ib0") + ipv6Route("0000", "00", "eno1"));
  }

  /** 10.1.0.0/16 is on the fabric, but for 10.1.9.0/24. */
  private void defaultRouteThrough(String name) {
    host.files()
        .put(
            "/proc/net/route",
            "Iface Destination Gateway Flags RefCnt Use Metric Mask\n"
                + name
                + " 00000000 010200C0 0003 0 0 0 00000000\n"
                + "ib0 0000010A 00000000 0001 0 0 0 0000FFFF\n"
                + "eno1 0009010A 00000000 0001 0 0 0 00FFFFFF");
  }

  private static String ipv6Route(String start, String hexLength, String name) {
    String any = "0".repeat(32);
    return String.join(
            " ",
            start + "0".repeat(28),
            hexLength,
            any,
            "00",
            any,
            "00000100 00000001 00000000 00000001",
            name)
        + "\n";
  }

  private void runOpensmAndPeermem() {
    repairs.runService("opensmd", "opensm", "/dev/infiniband/umad0");
    host.kernel().load("nvidia_peermem", Map.of());
    host.files().putLink("/sys/module/ib_uverbs/holders/nvidia_peermem", "nvidia_peermem");
  }

  private void assertAllIsBack() {
    assertThat(OpenibdStandIn.STACK).allMatch(host.kernel()::isLoaded);
    assertThat(host.kernel().isLoaded("nvidia_peermem")).isTrue();
    assertThat(repairs.isActive("opensmd")).isTrue();
  }

  private ActionResult restart() {
    return harness.start().order(ACTION);
  }

  @Test
  void anIdleNodeIsRestartedAndNothingElse() {
    assertThat(repairs.wouldRefuse()).isEmpty();
    assertThat(restart()).isEqualTo(ActionResult.ran(List.of(new Step(RESTART, 0, ""))));
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10.7.0.9@o2ib1:/fs | lustre | rw",
        "10.1.0.9@tcp:/fs | lustre | rw",
        "store:/fs | nfs4 | rw,proto=rdma,port=20049,addr=10.7.0.9",
        "store:/fs | nfs | rw,proto=tcp,addr=10.1.0.9",
        "store:/fs | nfs4 | rw,proto=tcp6,addr=fd01::9",
        "[fd01::9]:6789:/ | ceph | rw",
        "fs0 | gpfs | rw",
        "beegfs_nodev | beegfs | rw"
      })
  void aFilesystemOnTheFabricIsARefusal(String source, String type, String options) {
    host.files().put("/proc/mounts", String.join(" ", source, "/data", type, options, "0 0"));
    repairs.assertRefuses(ACTION, "the " + type + " filesystem at /data depends on the adapters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.9", "10.1.9.9", "fd02::9"})
  void aFilesystemReachedAnotherWayIsNot(String server) {
    host.files().put("/proc/mounts", "store:/rdma /data nfs4 rw,proto=tcp,addr=" + server + " 0 0");
    assertThat(restart().steps()).containsExactly(new Step(RESTART, 0, ""));
  }

  @Test
  void inAContainerTheHostsMountsCount() {
    host.files().put("/proc/1/mounts", LUSTRE);
    repairs.assertRefuses(ACTION, "the lustre filesystem at /scratch depends on the adapters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ib0", "ens1", "bond0", "bond0.7"})
  void soIsTheDefaultRouteOverAnyPortOfTheAdapters(String name) {
    defaultRouteThrough(name);
    repairs.assertRefuses(ACTION, "the default route goes through " + name);
  }

  @Test
  void soIsTheDefaultRouteOfIpv6() {
    host.files().put("/proc/net/ipv6_route", ipv6Route("0000", "00", "ens1"));
    repairs.assertRefuses(ACTION, "the default route goes through ens1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ko2iblnd/refcnt | Lustre's ko2iblnd is loaded",
        "ib_iser/refcnt | the module ib_iser is in use",
        "ib_srp/refcnt | the module ib_srp is in use",
        "ib_isert/refcnt | the module ib_isert is in use",
        "ib_srpt/refcnt | the module ib_srpt is in use",
        "nvme_rdma/refcnt | the module nvme_rdma is in use",
        "nvmet_rdma/refcnt | the module nvmet_rdma is in use",
        "rpcrdma/refcnt | the module rpcrdma is in use",
        "xprtrdma/refcnt | the module xprtrdma is in use",
        "ib_core/holders/beegfs | the module beegfs holds ib_core"
      })
  void soIsAModuleThatNeedsTheStack(String file, String reason) {
    host.files().put("/sys/module/" + file, 1);
    repairs.assertRefuses(ACTION, reason);
  }

  @Test
  void soIsAnAdapterInAVirtualMachine() {
    host.kernel().addPciDevice("0000:1a:00.2", 0x15b3, 0x101e, 0x020700, "vfio-pci");
    repairs.assertRefuses(
        ACTION, "the adapter 0000:1a:00.2 is passed through to a virtual machine");
  }

  @Test
  void soIsADaemonThatWeCannotStop() {
    host.kernel().startProcess(70, "nv-hostengine", 0, "/dev/infiniband/umad0");
    repairs.assertRefuses(ACTION, "nv-hostengine (process 70) has umad0 open");
  }

  @Test
  void aJobOnTheAdaptersOnlyPutsItOff() {
    host.kernel().startProcess(70, "train", 1234, "/dev/infiniband/uverbs1");
    assertThat(restart())
        .isEqualTo(
            ActionResult.deferred("the node is in use: train (process 70) has uverbs1 open"));
    assertThat(harness.run(10).report().refusals()).containsKey(ACTION.title());
    assertThat(repairs.ran).isEmpty();
    host.kernel().endProcess(70);
    assertThat(harness.run(10).report().refusals()).isEmpty();
  }

  @Test
  void opensmAndPeermemAreTakenAwayAndPutBack() {
    runOpensmAndPeermem();
    assertThat(restart().steps())
        .allMatch(Step::succeeded)
        .extracting(Step::command)
        .containsExactly(
            "systemctl stop opensmd",
            "rmmod nvidia_peermem",
            RESTART,
            "modprobe nvidia_peermem",
            "systemctl start opensmd");
    assertAllIsBack();
  }

  @Test
  void soIsAnIdleModuleThatOpenibdDoesNotKnow() {
    host.kernel().load("rpcrdma", Map.of());
    host.files().putLink("/sys/module/ib_core/holders/rpcrdma", "rpcrdma");

    assertThat(restart().steps())
        .allMatch(Step::succeeded)
        .extracting(Step::command)
        .containsExactly("rmmod rpcrdma", RESTART, "modprobe rpcrdma");
  }

  @Test
  void aFabricManagerOnTheAdaptersIsStartedAgainOnlyAfterAGpuReset() {
    repairs.runService("nvidia-fabricmanager", "nvlsm", "/dev/infiniband/umad0");

    assertThat(restart().steps())
        .extracting(Step::command)
        .containsExactly(
            "systemctl stop nvidia-fabricmanager",
            "nvidia-smi --gpu-reset",
            RESTART,
            "systemctl start nvidia-fabricmanager");

    host.control().installFailing("nvidia-smi", "In use by another client");
    assertThat(restart().unrestored()).contains("GPU reset that it needs has failed");
  }

  @Test
  void thatResetIsNoWayAroundTheSitesHookForResets() {
    repairs.runService("nvidia-fabricmanager", "nvlsm", "/dev/infiniband/umad0");
    var _ = repairs.hook("before-reset-gpu", () -> {});

    assertThat(restart().detail()).contains("needs a reset of the GPUs", "hook of its own");
    assertThat(repairs.ran).isEmpty();
  }

  @Test
  void aReloadWithoutOpenibdEndsNoFaultOfTheFirmware() {
    host.kernel()
        .log(
            "mlx5_core 0000:1a:00.0: poll_health:835:(pid 0): device's health compromised - reached"
                + " miss count");
    host.control().uninstall(OpenibdStandIn.PROGRAM);
    assertThat(restart().steps()).isNotEmpty().allMatch(Step::succeeded);

    assertThat(harness.faults()).containsExactly("active hca-error 0000:1a:00.0");
  }

  @Test
  void anOpensmStartedByHandIsARefusalAndWhatWasStoppedComesBack() {
    repairs.runService("ibacm", "ibacm", "/dev/infiniband/umad1");
    host.kernel().startProcess(70, "opensm", 0, "/dev/infiniband/umad0");
    ActionResult result = restart();
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).startsWith("opensm (process 70) has umad0 open");
    assertThat(repairs.ran).containsExactly("systemctl stop ibacm", "systemctl start ibacm");
  }

  @Test
  void aServiceThatWillNotStopSpendsNoAttempt() {
    runOpensmAndPeermem();
    repairs.unstoppable.add("opensmd");
    ActionResult result = restart();
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).isEqualTo("opensmd would not stop: Job for opensmd canceled.");
    assertThat(repairs.ran).doesNotContain(RESTART);
    assertAllIsBack();
  }

  @Test
  void norDoesAPeermemThatWillNotUnload() {
    runOpensmAndPeermem();
    host.control().installFailing("rmmod", "Module nvidia_peermem is in use");
    ActionResult result = restart();
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).contains("nvidia_peermem");
    assertThat(repairs.ran).doesNotContain(RESTART);
    assertAllIsBack();
  }

  @Test
  void whenTheScriptItselfRefusesTheDaemonsThatItStopsComeBack() {
    repairs.runService("ibacm", "ibacm", "/dev/null");
    repairs.runService("srp_daemon", "srp_daemon", "/dev/null");
    host.kernel().startProcess(70, "osmtest", 0, "/dev/null");
    assertThat(restart().steps())
        .anyMatch(step -> !step.succeeded() && step.output().startsWith("Please stop osmtest"));
    assertThat(List.of("ibacm", "srp_daemon")).allMatch(repairs::isActive);
  }

  @Test
  void aRestartThatFailsHalfWayIsFollowedByAStart() {
    runOpensmAndPeermem();
    host.kernel().load("foreign", Map.of());
    repairs.before(START, () -> assertThat(host.kernel().isLoaded("mlx5_core")).isFalse());
    assertThat(restart().steps())
        .contains(new Step(RESTART, 1, "rmmod: ERROR: Module ib_uverbs is in use by: foreign"));
    assertThat(repairs.ran)
        .endsWith(RESTART, START, "modprobe nvidia_peermem", "systemctl start opensmd");
    assertAllIsBack();
  }

  @Test
  void soIsOneThatHangs() throws IOException {
    runOpensmAndPeermem();
    Files.createFile(tree.resolve("hang"));
    assertThat(restart().steps())
        .containsSubsequence(new Step(RESTART, null, "killed after 2s"), new Step(START, 0, ""));
    assertAllIsBack();
  }

  @Test
  void aStartThatFailsHoldsUpNothingElseAndIsNobodysIntervention() throws IOException {
    runOpensmAndPeermem();
    Files.createFile(tree.resolve("broken"));
    assertThat(restart().steps())
        .filteredOn(step -> !step.succeeded())
        .extracting(Step::command)
        .containsExactly(RESTART, START);
    assertThat(repairs.isActive("opensmd")).isTrue();
    assertThat(harness.runUntilDebounced().findings()).contains("failed module-missing ib_uverbs");
    Files.delete(tree.resolve("broken"));
    assertThat(harness.order(ACTION).steps()).contains(new Step(RESTART, 0, ""));
  }

  @Test
  void withoutOpenibdTheDriverIsReloadedAndStaticAddressesComeBack() {
    host.control().uninstall(OpenibdStandIn.PROGRAM);
    // Only mlx5_ib goes, so the adapters' Ethernet ports stay.
    defaultRouteThrough("ens1");
    host.control()
        .installAnswering(
            "ip",
            _ ->
                """
                4: ib0    inet 10.1.0.5/16 brd 10.1.255.255 scope global ib0\\       valid_lft forever
                4: ib0    inet 10.2.0.5/16 brd 10.2.255.255 scope global dynamic ib0\\       valid_lft 60sec
                4: ib0    inet6 fe80::5/64 scope link \\       valid_lft forever
                """);
    assertThat(restart().steps())
        .extracting(Step::command)
        .containsExactly(
            "rmmod mlx5_ib",
            "modprobe mlx5_ib",
            "ip address replace 10.1.0.5/16 dev ib0",
            "ip link set dev ib0 up");
  }

  @Test
  void aSoftRoceLinkIsMadeAgain() {
    host.control().uninstall(OpenibdStandIn.PROGRAM);
    host.kernel().unload("mlx5_ib");
    host.kernel().load("rdma_rxe", Map.of());
    host.files().put("/sys/class/infiniband/rxe0/parent", "eth1");
    host.control().install("rdma", _ -> {});
    assertThat(restart().steps())
        .extracting(Step::command)
        .containsExactly(
            "rmmod rdma_rxe", "modprobe rdma_rxe", "rdma link add rxe0 type rxe netdev eth1");
  }

  @Test
  void aDriverThatIsNoModuleCannotBeReloaded() {
    host.control().uninstall(OpenibdStandIn.PROGRAM);
    host.kernel().unload("mlx5_ib");
    repairs.assertRefuses(ACTION, "there is no openibd, and no RDMA driver is loaded as a module");
  }

  @Test
  void hooksLetASiteUnmountLustre() {
    host.files().put("/proc/mounts", LUSTRE);
    String before =
        repairs.hook("before-restart-openibd", () -> host.files().put("/proc/mounts", ""));
    String after = repairs.hook("after-restart-openibd", () -> {});
    repairs.runService("opensm", "opensm", "/dev/infiniband/umad0");
    assertThat(repairs.wouldRefuse().get("restart-openibd"))
        .endsWith("unless the site's before hook changes that");
    assertThat(restart().status()).isEqualTo(ActionResult.Status.RAN);
    assertThat(repairs.ran)
        .containsExactly(before, "systemctl stop opensm", RESTART, "systemctl start opensm", after);
  }

  @Test
  void theAfterHookWaitsForThePortsAndItsFailureIsTold() {
    String after = repairs.hook("after-restart-openibd", () -> {});
    host.control().installFailing(after, "mount.lustre: no route");
    repairs.before(RESTART, () -> host.ports().pullCable(0));
    host.control()
        .duringPause(() -> {
          assertThat(repairs.ran).doesNotContain(after);
          host.ports().bringUp(0);
        });
    assertThat(restart().unrestored()).isEqualTo(after + " failed: mount.lustre: no route");
    assertThat(host.files().value(SimulatedPorts.folder(0) + "state")).hasValue("4: ACTIVE");
  }

  @Test
  void anInstallerThatStartsDuringTheBeforeHookPutsTheRestartOff() {
    repairs.hook(
        "before-restart-openibd",
        () -> host.kernel().startProcess(77, "dpkg", 0, "/var/lib/dpkg/lock"));
    assertThat(restart())
        .extracting(ActionResult::status, ActionResult::passing)
        .containsExactly(ActionResult.Status.REFUSED, true);
    assertThat(repairs.ran).doesNotContain(RESTART);
  }

  @Test
  void aHookIsNotTakenAtItsWord() {
    host.files().put("/proc/mounts", LUSTRE);
    String before = repairs.hook("before-restart-openibd", () -> {});
    String after = repairs.hook("after-restart-openibd", () -> {});
    assertThat(restart().detail()).contains("lustre filesystem at /scratch");
    assertThat(repairs.ran).containsExactly(before, after);
  }

  @Test
  void aFailingBeforeHookIsARefusalAndTheAfterHookStillRuns() {
    String before = repairs.hook("before-restart-openibd", () -> {});
    String after = repairs.hook("after-restart-openibd", () -> {});
    host.control().installFailing(before, "target is busy");
    ActionResult result = restart();
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).isEqualTo(before + " failed: target is busy");
    assertThat(repairs.ran).containsExactly(before, after);
  }

  @Test
  void theAfterHookRunsAfterAFailedRestartToo() throws IOException {
    String after = repairs.hook("after-restart-openibd", () -> {});
    Files.createFile(tree.resolve("broken"));
    assertThat(restart().steps()).extracting(Step::command).containsExactly(RESTART, START, after);
  }

  @Test
  void nothingIsUnmountedIfTheHookThatMountsItAgainCannotRun() {
    var _ = repairs.hook("before-restart-openibd", () -> {});
    String after = repairs.hook("after-restart-openibd", () -> {});
    host.control().uninstall(after);
    repairs.assertVetoes(ACTION, after + " is not executable");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void anAgentKilledAtAnyStepPutsEverythingBackOnce(int programs) {
    runOpensmAndPeermem();
    host.kernel().load("foreign", Map.of());
    var _ = repairs.hook("before-restart-openibd", () -> {});
    String after = repairs.hook("after-restart-openibd", () -> {});
    harness.start();
    repairs.killAfter(programs, ACTION);
    assertThat(harness.start().run(10).results())
        .extracting(ActionResult::status)
        .containsExactly(ActionResult.Status.INTERRUPTED, ActionResult.Status.RAN);
    assertThat(repairs.ran).doesNotContain(RESTART).endsWith(after);
    assertAllIsBack();
    assertThat(harness.report().busyWith()).isNull();
    repairs.ran.clear();
    harness.start().run(10);
    assertThat(repairs.ran).isEmpty();
  }

  @Test
  void itWaitsForTheProgramsOfTheKilledAgentAndKeepsJobsAwayMeanwhile() throws IOException {
    runOpensmAndPeermem();
    harness.start();
    repairs.killAfter(2, ACTION);
    try (var _ = host.control().tryLock().orElseThrow()) {
      assertThat(harness.start().run(60).order(ACTION).detail())
          .contains("another repair is running");
      assertThat(repairs.ran).isEmpty();
      assertThat(repairs.verdict()).startsWith("busy ");
    }
    harness.run(10);
    assertAllIsBack();
    assertThat(repairs.verdict()).startsWith("ok ");
  }

  @Test
  void aRebootEmptiesTheUndoLog() {
    runOpensmAndPeermem();
    harness.start();
    repairs.killAfter(2, ACTION);
    host.kernel().boot();
    assertThat(harness.start().run(10).report().busyWith()).isNull();
    assertThat(repairs.ran).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "null", "{}"})
  void aDamagedUndoLogStopsNothing(String text) throws IOException {
    harness.storage.write("restore.json", text);
    assertThat(restart().steps()).containsExactly(new Step(RESTART, 0, ""));
  }

  @Test
  void flapsOfOurOwnMakingDoNotCountAndLaterOnesDo() {
    Runnable flap =
        () -> {
          host.ports().pullCable(0);
          harness.run(15);
          host.ports().bringUp(0);
        };
    repairs.before(RESTART, flap);
    assertThat(restart().status()).isEqualTo(ActionResult.Status.RAN);
    harness.run(20);
    flap.run();
    harness.run(300);
    assertThat(repairs.flaps()).isEmpty();
    flap.run();
    harness.run(30);
    assertThat(repairs.flaps()).containsExactly(new Event.Flapped("mlx5_0/1", 1));
  }
}
