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
class OrdersTest {
  private static final Action MAKE_UVM = new Action.MakeDeviceNodes(DeviceFamily.NVIDIA_UVM);

  private final AgentHarness bench = new AgentHarness(2, 1);

  @BeforeEach
  void breakTheNode() {
    bench.host.gpus().removeUvmNodes();
  }

  private void assertRefused(String reason) {
    assertThat(bench.results().getLast().status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(bench.results().getLast().detail()).contains(reason);
    assertThat(bench.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void noReportIsFreshUntilTheNodeHasBeenReadAgain() {
    bench.start().heard.removeIf(AgentMessage.Report.class::isInstance);
    assertThat(bench.order(MAKE_UVM).steps())
        .extracting(Step::command)
        .containsExactly("nvidia-modprobe -u -c 0");
    assertThat(bench.all(AgentMessage.Report.class))
        .map(AgentMessage.Report::report)
        .allMatch(report -> report.busyWith() != null || report.findings().isEmpty());
    assertThat(bench.report().busyWith()).isNull();
  }

  @Test
  void aCommandTakesEffectOnceEvenAcrossARestart() {
    Order order = bench.start().orderFor(MAKE_UVM);
    bench.tell(order);
    bench.host.gpus().removeUvmNodes();
    bench.tell(order);
    bench.start().tell(order);
    assertThat(bench.results()).hasSize(1);
    assertThat(bench.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void aCommandCutShortIsReportedAsInterruptedAndNotResumed() {
    bench.start().workers = _ -> {};
    bench.tell(bench.orderFor(MAKE_UVM));
    bench.workers = Runnable::run;
    assertThat(bench.start().start().results())
        .extracting(ActionResult::status)
        .containsExactly(ActionResult.Status.INTERRUPTED);
    assertThat(bench.host.files().exists("/dev/nvidia-uvm")).isFalse();
  }

  @Test
  void staleCommandsAreRefused() {
    String boot = bench.start().orderFor(MAKE_UVM).bootId();
    bench.tell(new Order("a", 5, "another boot", Long.MAX_VALUE, MAKE_UVM, null));
    assertRefused("another boot");
    bench.tell(new Order("b", 5, boot, Duration.ofDays(9).toMillis(), MAKE_UVM, null));
    assertRefused("expired");
    bench.tell(new Order("c", 4, boot, Long.MAX_VALUE, MAKE_UVM, null));
    assertRefused("replaced");
    bench.tell(
        Json.write(bench.orderFor(MAKE_UVM)).replace("\"epoch\"", "\"force\":true,\"epoch\""));
    assertRefused("unknown field 'force'");
  }

  @Test
  void theNodesOwnSettingsHaveTheLastWord() {
    bench.config = bench.config.observing();
    bench.start().order(MAKE_UVM);
    assertRefused("settings do not allow");
    assertThat(bench.all(AgentMessage.Hello.class).getFirst().actions()).isEmpty();
  }

  @Test
  void withoutRootItAnnouncesNoActionAndSaysWhy() {
    bench.host.control().dropPrivileges();
    bench.start().order(MAKE_UVM);
    assertRefused("need root");
    assertThat(bench.report().limitations()).singleElement().asString().contains("root");
  }

  @Test
  void nothingIsDoneThatCouldNotBeWrittenDownFirst() {
    Storage working = bench.storage;
    bench.storage =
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
    bench.start().order(MAKE_UVM);
    assertRefused("cannot record its intent");
  }

  @Test
  void aRunningInstallerStopsRepairsUntilItEndsButAUsersNamesakeDoesNot() {
    bench.host.files().put("/proc/77/comm", "dkms");
    bench.host.files().put("/proc/77/status", "Uid:\t0\t0\t0\t0");
    bench.start().order(MAKE_UVM);
    assertRefused("dkms (process 77) is running");
    assertThat(bench.run(10).report().refusals()).containsKey(MAKE_UVM.title());

    bench.host.files().put("/proc/77/status", "Uid:\t1000\t1000\t1000\t1000");
    assertThat(bench.run(5).report().refusals()).isEmpty();
  }

  @Test
  void anUnloadedModuleIsLeftAloneForFifteenMinutesEvenIfTheAgentWasStoppedMeanwhile() {
    bench.start().host.kernel().unload("nvidia_uvm");
    var load = new Action.LoadModule(KernelModule.NVIDIA_UVM);
    bench.start().run(14 * 60).order(load);
    assertRefused("someone unloaded nvidia_uvm");
    assertThat(bench.run(65).order(load).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aModuleMissingAfterARebootWasNotUnloadedByAnyone() {
    bench.start().host.kernel().unload("nvidia_uvm");
    bench.host.files().put("/proc/sys/kernel/random/boot_id", "next");
    assertThat(bench.start().order(new Action.LoadModule(KernelModule.NVIDIA_UVM)).status())
        .isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aHoldStopsRepairsAndReleasesNvmlUntilItLapses() {
    bench.host.gpus().makeUvmNodes();
    assertThat(bench.start().host.gpus().isLibraryOpen()).isTrue();
    bench.tell(
        new CollectorMessage.Guidance(
            Baseline.EMPTY, new Hold("ops", "upgrade", bench.now().plusSeconds(60)), null));
    assertThat(bench.host.gpus().isLibraryOpen()).isFalse();
    bench.host.gpus().removeUvmNodes();
    bench.order(MAKE_UVM);
    assertRefused("on hold by ops: upgrade");
    assertThat(bench.run(61).order(MAKE_UVM).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void theNodeIsCheckedAgainAndUnderItsLock() throws IOException {
    try (var _ = bench.start().host.control().tryLock().orElseThrow()) {
      bench.order(MAKE_UVM);
    }
    assertRefused("another repair is running");
    bench.host.gpus().makeUvmNodes();
    assertThat(bench.order(MAKE_UVM)).isEqualTo(ActionResult.refused("it is no longer needed"));
  }
}
