package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.probe.GpuTesting;
import io.rackmedic.agent.probe.LinkTesting;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.action.Service;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Runs an action under the node-wide lock, after checking once more that it is safe and needed. */
public final class Repairer {
  static final String OPERATOR_OWNS_DRIVER = "NVIDIA's GPU Operator manages this driver";

  private final HostFiles files;
  private final HostControl control;
  private final Set<ActionType> allowed;
  private final Duration handsOff;
  private final Boot boot;
  private final Host host;
  private final Clock clock;
  private final Probes probes;

  /**
   * A repairer for one host.
   *
   * @param allowed what the node's own settings permit
   * @param handsOff how long to do nothing after someone has stopped a watched daemon
   */
  public Repairer(
      Host host,
      Set<ActionType> allowed,
      Duration handsOff,
      Boot boot,
      Clock clock,
      ProbeSettings probes) {
    this.host = host;
    this.clock = clock;
    this.probes = new Probes(probes, host);
    this.handsOff = handsOff;
    this.boot = boot;
    this.files = host.files();
    this.control = host.control();
    this.allowed = allowed;
  }

  /** The actions that can ever run here. */
  public Set<ActionType> available() {
    return control.isPrivileged() ? allowed : Set.of();
  }

  private Optional<String> forbidden(Action action) {
    if (!allowed.contains(action.type())) {
      return Optional.of("the node's settings do not allow " + action.type().word());
    }
    return control.isPrivileged() ? Optional.empty() : Optional.of("repairs need root");
  }

  /** Why the action would be refused now. Blocks. */
  public Optional<String> obstacle(Action action) {
    return forbidden(action).or(() -> obstacleOnHost(action));
  }

  private Optional<String> obstacleOnHost(Action action) {
    try {
      Optional<String> someoneAtWork = Installers.running(files);
      someoneAtWork =
          someoneAtWork.isPresent() || action.type().isTest() ? someoneAtWork : recentlyStopped();
      return someoneAtWork.isPresent() ? someoneAtWork : procedure(action).obstacle();
    } catch (IOException e) {
      return Optional.of("cannot tell whether it is safe: " + Texts.reason(e));
    }
  }

  /** Only systemd can tell a daemon that was stopped from one that died. */
  private Optional<String> recentlyStopped() throws IOException {
    if (handsOff.isZero()
        || !control.hasProgram("systemctl")
        || !files.exists("/run/systemd/system")) {
      return Optional.empty();
    }
    for (Daemon daemon : Daemon.values()) {
      Optional<String> unit = daemon.enabledUnit(files);
      if (unit.isPresent()
          && new Systemd(control)
              .cleanlyStoppedAt(unit.get())
              .filter(at -> boot.uptime().minus(at).compareTo(handsOff) < 0)
              .isPresent()) {
        return Optional.of(HandsOff.describe("stopped " + daemon.label(), handsOff));
      }
    }
    return Optional.empty();
  }

  /** Blocks. */
  public ActionResult run(Action action, BooleanSupplier cancelled) {
    Optional<String> forbidden = forbidden(action);
    if (forbidden.isPresent()) {
      return ActionResult.refused(forbidden.get());
    }
    try (Closeable lock = control.tryLock().orElse(null)) {
      return lock == null
          ? ActionResult.refused("another repair is running on the node")
          : runLocked(action, new Transcript(cancelled));
    } catch (IOException e) {
      return ActionResult.refused("cannot prepare for it: " + Texts.reason(e));
    }
  }

  private ActionResult runLocked(Action action, Transcript transcript) throws IOException {
    Optional<String> obstacle = obstacleOnHost(action);
    if (obstacle.isPresent()) {
      return ActionResult.refused(obstacle.get());
    }
    Procedure procedure = procedure(action);
    if (!procedure.isNeeded()) {
      return ActionResult.refused("it is no longer needed");
    }
    try {
      procedure.perform(transcript);
    } catch (IOException e) {
      transcript.add(new Step("read the node again", null, Texts.reason(e)));
    }
    return transcript.result();
  }

  private Procedure procedure(Action action) {
    return switch (action) {
      case Action.LoadModule(KernelModule module) -> new ModuleLoading(module, files, control);
      case Action.MakeDeviceNodes(DeviceFamily family) ->
          new DeviceNodeMaking(family, files, control);
      case Action.BringUpInterface(String networkInterface) ->
          new InterfaceRaising(networkInterface, files, control);
      case Action.StartService(Service service) ->
          new ServiceStarting(Daemon.of(service), files, control);
      case Action.TestLink test -> new LinkTesting(test, host);
      case Action.TestGpus test -> new GpuTesting(test, host, probes, clock, SelfTest.Drill.NONE);
      case Action.RunProbe(String name) -> probes.ordered(name);
      case Action.RestartOpensm() -> new ServiceStarting(Daemon.OPENSM, files, control);
    };
  }
}
