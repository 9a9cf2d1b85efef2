package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.CollectorMessage.Order;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The agent's side of the safety rules. */
class CommandSafetyTest {
  private static final Action MAKE_UVM = new Action.MakeDeviceNodes(DeviceFamily.NVIDIA_UVM);

  private final AgentHarness harness = new AgentHarness(2, 1);

  @BeforeEach
  void breakTheNode() {
    harness.host.gpus().removeUvmNodes();
  }

  private void assertRefused(String reason) {
    assertThat(harness.results().getLast().status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(harness.results().getLast().detail()).contains(reason);
    assertThat(harness.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void noReportIsFreshUntilTheNodeHasBeenReadAgain() {
    harness.start().received.removeIf(AgentMessage.Report.class::isInstance);
    assertThat(harness.order(MAKE_UVM).steps())
        .extracting(Step::command)
        .containsExactly("nvidia-modprobe -u -c 0");
    assertThat(harness.all(AgentMessage.Report.class))
        .map(AgentMessage.Report::report)
        .allMatch(report -> report.busyWith() != null || report.findings().isEmpty());
    assertThat(harness.report().busyWith()).isNull();
  }

  @Test
  void aCommandTakesEffectOnceEvenAcrossARestart() {
    Order order = harness.start().orderFor(MAKE_UVM);
    harness.send(order);
    harness.host.gpus().removeUvmNodes();
    harness.send(order);
    harness.start().send(order);
    assertThat(harness.results()).hasSize(1);
    assertThat(harness.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void aCommandCutShortIsReportedAsInterruptedAndNotResumed() {
    harness.start().workers = _ -> {};
    harness.send(harness.orderFor(MAKE_UVM));
    harness.workers = Runnable::run;
    assertThat(harness.start().start().results())
        .extracting(ActionResult::status)
        .containsExactly(ActionResult.Status.INTERRUPTED);
    assertThat(harness.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void staleCommandsAreRefused() {
    String boot = harness.start().orderFor(MAKE_UVM).bootId();
    harness.send(
        new Order("a", 5, "before the node's latest boot", Long.MAX_VALUE, MAKE_UVM, null));
    assertRefused("before the node's latest boot");
    harness.send(new Order("b", 5, boot, Duration.ofDays(9).toMillis(), MAKE_UVM, null));
    assertRefused("expired");
    harness.send(new Order("c", 4, boot, Long.MAX_VALUE, MAKE_UVM, null));
    assertRefused("no longer the leader");
    harness.send(
        Json.write(harness.orderFor(MAKE_UVM)).replace("\"epoch\"", "\"force\":true,\"epoch\""));
    assertRefused("unknown field 'force'");
  }

  @Test
  void theNodesOwnSettingsHaveTheLastWord() {
    harness.config = harness.config.observing();
    harness.start().order(MAKE_UVM);
    assertRefused("settings do not allow");
    assertThat(harness.all(AgentMessage.Hello.class).getFirst().actions()).isEmpty();
  }

  @Test
  void withoutRootItAnnouncesNoActionAndSaysWhy() {
    harness.host.control().dropPrivileges();
    harness.start().order(MAKE_UVM);
    assertRefused("need root");
    assertThat(harness.report().limitations()).singleElement().asString().contains("root");
  }

  @Test
  void nothingIsDoneThatCouldNotBeWrittenDownFirst() {
    Storage working = harness.storage;
    harness.storage =
        new Storage() {
          @Override
          public Optional<String> read(String name) throws IOException {
            return working.read(name);
          }

          @Override
          public void write(String name, String text) throws IOException {
            throw new IOException("Read-only file system");
          }

          @Override
          public void append(String name, String text) throws IOException {
            write(name, text);
          }
        };
    harness.start().order(MAKE_UVM);
    assertRefused("cannot write to its data folder");
  }

  @Test
  void aRunningInstallerStopsRepairsUntilItEndsButAUsersNamesakeDoesNot() {
    harness.host.files().put("/proc/77/comm", "dkms");
    harness.host.files().put("/proc/77/status", "Uid:\t0\t0\t0\t0");
    harness.start().order(MAKE_UVM);
    assertRefused("dkms (process 77) is running");
    assertThat(harness.run(10).report().refusals()).containsKey(MAKE_UVM.title());

    harness.host.files().put("/proc/77/status", "Uid:\t1000\t1000\t1000\t1000");
    assertThat(harness.run(5).report().refusals()).isEmpty();
  }

  @Test
  void anUnloadedModuleIsLeftAloneForFifteenMinutesEvenIfTheAgentWasStoppedMeanwhile() {
    harness.start().host.kernel().unload("nvidia_uvm");
    var load = new Action.LoadModule(KernelModule.NVIDIA_UVM);
    harness.start().run(14 * 60).order(load);
    assertRefused("someone unloaded nvidia_uvm");
    assertThat(harness.run(65).order(load).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aModuleMissingAfterARebootWasNotUnloadedByAnyone() {
    harness.start().host.kernel().unload("nvidia_uvm");
    harness.host.files().put("/proc/sys/kernel/random/boot_id", "next");
    assertThat(harness.start().order(new Action.LoadModule(KernelModule.NVIDIA_UVM)).status())
        .isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aHoldStopsRepairsAndReleasesNvmlUntilItLapses() {
    harness.host.gpus().makeUvmNodes();
    harness.host.gpus().setJob(true);
    assertThat(harness.start().host.gpus().isLibraryOpen()).isTrue();
    harness.send(
        new CollectorMessage.Guidance(
            Baseline.EMPTY, new Hold("ops", "upgrade", harness.now().plusSeconds(60)), null));
    assertThat(harness.host.gpus().isLibraryOpen()).isFalse();
    harness.host.gpus().removeUvmNodes();
    harness.order(MAKE_UVM);
    assertRefused("ops has put the node on hold: upgrade");
    assertThat(harness.run(61).order(MAKE_UVM).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void theNodeIsCheckedAgainAndUnderItsLock() throws IOException {
    try (var _ = harness.start().host.control().tryLock().orElseThrow()) {
      harness.order(MAKE_UVM);
    }
    assertRefused("another repair is running");
    harness.host.gpus().makeUvmNodes();
    assertThat(harness.order(MAKE_UVM))
        .isEqualTo(ActionResult.refused("the fault is gone, so the repair is no longer needed"));
  }
}
