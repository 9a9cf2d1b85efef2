package io.rackmedic.agent.repair;

import io.rackmedic.agent.burn.Burn;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.probe.BurnProcedure;
import io.rackmedic.agent.probe.CopiesProcedure;
import io.rackmedic.agent.probe.GpuTestProcedure;
import io.rackmedic.agent.probe.LinkTestProcedure;
import io.rackmedic.agent.probe.NcclProcedure;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.probe.TestNetworks;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPortsSource;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.Installers;
import io.rackmedic.agent.work.NodeJobs;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Runs an action under the node-wide lock, after checking once more that it is safe and needed. */
public final class Repairer {
  static final String OPERATOR_OWNS_DRIVER = "NVIDIA's GPU Operator manages this driver";

  /** A scheduled probe gives way in less. */
  private static final int TRIES_FOR_THE_LOCK = 10;

  private static final int SECONDS_FOR_LINKS = 120;

  private final HostFiles files;
  private final HostControl control;
  private final RepairContext context;
  private final Limits limits;
  private final Boot boot;
  private final Clock clock;

  /**
   * What the node's own settings allow.
   *
   * @param handsOff how long to do nothing after someone has stopped a watched daemon
   */
  public record Limits(
      Set<ActionType> allowed,
      Duration handsOff,
      ProbeSettings probes,
      TestNetworks testNetworks) {}

  public Repairer(
      Host host, Limits limits, Boot boot, Clock clock, UndoLog undoLog, AgentServices services) {
    this.files = host.files();
    this.control = host.control();
    this.context = new RepairContext(host, undoLog, services);
    this.limits = limits;
    this.boot = boot;
    this.clock = clock;
  }

  /** The actions that can ever run here. */
  public Set<ActionType> available() {
    return limits.allowed().stream()
        .filter(action -> control.isPrivileged() && !action.isSchedulers())
        .collect(Collectors.toUnmodifiableSet());
  }

  private Optional<String> forbidden(Action action) {
    if (!limits.allowed().contains(action.type())) {
      return Optional.of("the node's settings do not allow " + action.type().word());
    }
    if (!control.isPrivileged()) {
      return Optional.of("repairs need root");
    }
    return limits.testNetworks().whyForbidden(action);
  }

  /** Why the action would be refused now, with the reasons that pass first. Blocks. */
  Optional<String> obstacle(Action action, boolean byOperator) {
    try {
      Optional<String> temporaryObstacle = temporaryObstacle(action, byOperator);
      if (temporaryObstacle.isPresent()) {
        return temporaryObstacle;
      }
      if (!action.type().isDisruptive()) {
        Optional<String> forbidden = forbidden(action);
        return forbidden.isPresent() ? forbidden : procedure(action).obstacle();
      }
      // A ladder passes over a step that does not apply, so that must not make it wait. A step
      // waits for as long as these cannot be told.
      var hooks = new Hooks(context, action.type());
      if (procedure(action).whyNotApplicable().isPresent()) {
        return Optional.empty();
      }
      if (!hooks.hasBeforeHook()) {
        var _ = procedure(action).obstacle();
      }
      return hooks.problem();
    } catch (IOException e) {
      return Optional.of(unsure(e));
    } catch (RuntimeException e) {
      return Optional.of(ownError(e));
    }
  }

  /** Why it would be refused even on an idle node. It only reads. */
  public Optional<String> predictRefusal(Action action) {
    if (!limits.allowed().contains(action.type())) {
      return forbidden(action);
    }
    var hooks = new Hooks(context, action.type());
    try {
      Optional<String> impossible = procedure(action).whyNotApplicable().or(hooks::problem);
      return impossible.isPresent()
          ? impossible
          : procedure(action)
              .obstacle()
              .map(reason ->
                  reason
                      + (hooks.hasBeforeHook()
                          ? ", unless the site's before hook changes that"
                          : ""));
    } catch (IOException e) {
      return Optional.of(unsure(e));
    }
  }

  private static String ownError(RuntimeException cause) {
    return "internal error in the agent: " + cause;
  }

  private static String unsure(IOException cause) {
    return "the agent cannot tell whether the action is safe: " + Texts.reason(cause);
  }

  private Optional<String> temporaryObstacle(Action action, boolean byOperator) throws IOException {
    if (action.type() == ActionType.SAVE_CAPTURE) {
      return Optional.empty();
    }
    Optional<String> reason = Installers.running(files);
    reason =
        reason.isPresent() || byOperator || action.type().isTest() ? reason : recentlyStopped();
    return reason.isPresent() || !action.type().isDisruptive() ? reason : job();
  }

  private Optional<String> job() throws IOException {
    return NodeJobs.find(files).stream().findFirst().map(ActionResult.IN_USE::concat);
  }

  /** Only systemd can tell a daemon that was stopped from one that died. */
  private Optional<String> recentlyStopped() throws IOException {
    if (limits.handsOff().isZero()
        || !control.hasProgram("systemctl")
        || !files.exists("/run/systemd/system")) {
      return Optional.empty();
    }
    for (Daemon daemon : Daemon.values()) {
      Optional<String> unit = daemon.enabledUnit(files);
      if (unit.isPresent()
          && new Systemd(control)
              .cleanlyStoppedAt(unit.get())
              .filter(at -> boot.uptime().minus(at).compareTo(limits.handsOff()) < 0)
              .isPresent()) {
        return Optional.of(
            InterventionGuard.describe("stopped " + daemon.label(), limits.handsOff()));
      }
    }
    return Optional.empty();
  }

  /** Blocks. */
  public ActionResult run(Action action, boolean byOperator, BooleanSupplier cancelled) {
    Optional<String> forbidden = forbidden(action);
    if (forbidden.isPresent()) {
      return ActionResult.refused(forbidden.get());
    }
    try (Closeable lock = lock().orElse(null)) {
      if (lock == null) {
        return ActionResult.deferred("another repair is running on the node");
      }
      var transcript = new Transcript(cancelled);
      context.undoLog().runAll(transcript, () -> {});
      return refusal(action, byOperator).orElseGet(() -> runLocked(action, transcript, cancelled));
    } catch (IOException e) {
      return ActionResult.deferred(unsure(e));
    }
  }

  /**
   * Only what does not apply to this node is refused for good, since the collector then goes on to
   * a harsher repair.
   */
  private Optional<ActionResult> refusal(Action action, boolean byOperator) throws IOException {
    try {
      Procedure procedure = procedure(action);
      var hooks = new Hooks(context, action.type());
      Optional<ActionResult> refusal =
          procedure
              .whyNotApplicable()
              .map(ActionResult::refused)
              .or(() -> hooks.problem().map(problem -> ActionResult.refused(problem).asVeto()));
      if (refusal.isEmpty()) {
        refusal = temporaryObstacle(action, byOperator).map(ActionResult::deferred);
      }
      if (refusal.isEmpty() && !hooks.hasBeforeHook()) {
        refusal = procedure.obstacle().map(ActionResult::refused);
      }
      return refusal.isPresent() || procedure.isNeeded()
          ? refusal
          : Optional.of(
              ActionResult.refused("the fault is gone, so the repair is no longer needed"));
    } catch (RuntimeException e) {
      return Optional.of(ActionResult.deferred(ownError(e)));
    }
  }

  private Optional<Closeable> lock() throws IOException {
    Optional<Closeable> lock = control.tryLock();
    for (int tries = 1; lock.isEmpty() && tries < TRIES_FOR_THE_LOCK; tries++) {
      control.pause(Duration.ofMillis(200));
      lock = control.tryLock();
    }
    return lock;
  }

  private ActionResult runLocked(Action action, Transcript transcript, BooleanSupplier cancelled) {
    long activeBefore = action.disturbsLinks() ? activePorts() : 0;
    Procedure procedure = procedure(action);
    var hooks = new Hooks(context, action.type());
    boolean begun = false;
    try {
      Optional<UndoStep> afterHook = hooks.begin(transcript);
      if (hooks.hasBeforeHook() && !transcript.isRefused()) {
        // The hook may have taken minutes.
        temporaryObstacle(action, true)
            .or(() ->
                Optional.of(
                        "a hold was set, or the agent reconnected to a collector, while the before"
                            + " hook ran")
                    .filter(_ -> cancelled.getAsBoolean()))
            .ifPresent(transcript::defer);
        if (!transcript.isRefused()) {
          procedure.obstacle().ifPresent(transcript::refuse);
        }
      }
      if (!transcript.isRefused()) {
        begun = true;
        procedure.perform(transcript);
        if (action instanceof Action.Reboot
            && transcript.result().steps().getLast().succeeded()
            && afterHook.isPresent()) {
          context.undoLog().cancel(afterHook.get());
        }
      }
    } catch (IOException e) {
      // A disruptive repair reads the node and writes its undo log only on the way to its main
      // step.
      if (begun && !action.type().isDisruptive()) {
        transcript.add(new Step("read the node again", null, Texts.reason(e)));
      } else {
        transcript.defer("the agent could not prepare the repair: " + Texts.reason(e));
      }
    } finally {
      context.undoLog().runAll(transcript, () -> awaitPorts(activeBefore));
    }
    return transcript.result();
  }

  /** A hook that mounts a filesystem needs the fabric. */
  private void awaitPorts(long active) {
    for (int second = 0;
        active > 0 && second < SECONDS_FOR_LINKS && activePorts() < active;
        second++) {
      control.pause(Duration.ofSeconds(1));
    }
  }

  private long activePorts() {
    try {
      return new RdmaPortsSource(files, new PciRoles(files), Set.of())
          .read().ports().stream().filter(RdmaPort::isActive).count();
    } catch (IOException e) {
      return 0;
    }
  }

  UndoLog undoLog() {
    return context.undoLog();
  }

  boolean hasUndoSteps() {
    return context.undoLog().hasUndoSteps();
  }

  /** Puts back what an interrupted repair took away, once its programs have ended. Blocks. */
  ActionResult restore() {
    var transcript = new Transcript(() -> false);
    try (Closeable lock = control.tryLock().orElse(null)) {
      if (lock != null) {
        context
            .undoLog()
            .runAll(
                transcript, () -> awaitPorts(files.optionalList(Adapter.CLASS).isEmpty() ? 0 : 1));
      }
    } catch (IOException e) {
      // It is tried again.
    }
    return ActionResult.ran(transcript.result().steps());
  }

  private Procedure procedure(Action action) {
    var probes = new Probes(limits.probes(), context.host(), clock);
    return switch (action) {
      case Action.LoadModule(KernelModule module) ->
          new LoadModuleProcedure(module, files, control);
      case Action.MakeDeviceNodes(DeviceFamily family) ->
          new MakeDeviceNodesProcedure(family, files, control);
      case Action.BringUpInterface(String networkInterface) ->
          new BringUpInterfaceProcedure(networkInterface, files, control);
      case Action.StartService(Service service) ->
          new StartServiceProcedure(Daemon.of(service), files, control);
      case Action.RestartOpensm() -> new StartServiceProcedure(Daemon.OPENSM, files, control);
      case Action.TestLink test -> new LinkTestProcedure(test, context.host(), clock);
      case Action.TestGpus test -> new GpuTestProcedure(test, probes, SelfTest.Drill.NONE);
      case Action.TestBurn(List<String> gpus, long seconds) ->
          new BurnProcedure(
              context.host(), clock, gpus, Duration.ofSeconds(seconds), Burn.FASTEST, false);
      case Action.TestCopies() -> new CopiesProcedure(context.host(), clock, false);
      case Action.TestNccl test -> new NcclProcedure(test, probes, false);
      case Action.RunProbe(String name) -> probes.ordered(name);
      case Action.ResetPort(List<String> ports) -> new ResetPortProcedure(ports, context);
      case Action.RestartOpenibd() ->
          new RestartRdmaProcedure(context, limits.allowed().contains(ActionType.RESET_GPU));
      case Action.ResetGpu(List<String> gpus) -> new ResetGpuProcedure(gpus, context);
      case Action.ReloadGpuDriver() -> new ReloadGpuDriverProcedure(context);
      case Action.RunScript script -> new RunScriptProcedure(script, context);
      case Action.Reboot() -> new RebootProcedure(context);
      case Action.PowerCycle() -> new PowerLossProcedure(context);
      case Action.RestartKubelet() -> new RestartKubeletProcedure(context);
      case Action.SaveCapture() ->
          transcript ->
              transcript.add(
                  new Step(
                      "rackmedic capture",
                      0,
                      "sent " + context.services().sendCapture() + " bytes"));
      case Action.RestartDevicePlugin() ->
          transcript ->
              transcript.refuse("the collector does this through Kubernetes, not the agent");
    };
  }
}
