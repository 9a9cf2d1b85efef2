package io.rackmedic.agent.run;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.diagnosis.AgentCheck;
import io.rackmedic.agent.diagnosis.Assessment;
import io.rackmedic.agent.diagnosis.Catalogue;
import io.rackmedic.agent.diagnosis.Diagnosis;
import io.rackmedic.agent.diagnosis.FindingTracker;
import io.rackmedic.agent.diagnosis.NodeDescription;
import io.rackmedic.agent.host.ChangeListener;
import io.rackmedic.agent.host.GatedNvml;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.kernel.MachineId;
import io.rackmedic.agent.link.Uplink;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.rdma.FlapDetector;
import io.rackmedic.agent.repair.CommandExecutor;
import io.rackmedic.agent.repair.InterventionGuard;
import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.agent.repair.UndoLog;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.BootCopy;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.agent.work.GpuOwnersSource;
import io.rackmedic.agent.work.NodeJobs;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.core.wire.Protocol;
import io.rackmedic.runtime.process.Version;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's agent. It owns no thread: call {@link #tick} each second, on its loop. */
public final class Agent {
  private static final Logger LOG = Logger.getLogger(Agent.class.getName());

  // A slow first read should not make the node "unknown" at each start, nor a hung one hide it.
  private static final int TICKS_TO_WAIT_FOR_SOURCES = 3;
  private static final int TICKS_BETWEEN_REVIEWS = 5;
  // A little longer than telemetry takes to bring one about.
  private static final int TICKS_BETWEEN_QUIET_REVIEWS = 12;

  private final Executor loop;
  private final Executor workers;
  private final CollectorTime time;
  private final Optional<MachineId> machine;
  private final Boot boot;
  private final StateFile state;
  private final Spool spool;
  private final Holds holds;
  private final Host host;
  private final GatedNvml nvml;
  private final KernelLogSource kernelLog;
  private final KernelLogCheck logCheck;
  private final CounterRises rises;
  private final GpuTrends gpuTrends;
  private final TrendStore trendStore;
  private final Poller poller;
  private final Diagnosis diagnosis;
  private final FindingTracker tracker;
  private final FirstLook firstLook = new FirstLook();
  private final FlapDetector flaps = new FlapDetector();
  private final InterventionGuard interventionGuard;
  private final CommandExecutor executor;
  private final ScriptSchedule scripts;
  private final Tools tools;
  private final Inquiries inquiries;
  private final Uplink uplink;
  private final Reporter reporter;
  private final HostEvents events;
  private volatile @Nullable String drain;
  private long rereadingUntilTick;
  private boolean wasHeld;
  private long ticks;
  private long reviewedAtTick;
  private boolean reviewQueued;

  public Agent(AgentConfig config, AgentEnvironment environment) {
    loop = environment.loop();
    workers = environment.workers();
    Clock clock = environment.clock();
    nvml = new GatedNvml(environment.host().nvml());
    host = new Host(environment.host().files(), environment.host().control(), nvml);
    boot = new Boot(host.files(), clock);
    machine = MachineId.of(host.files());
    var copy = config.onlyObserves() ? null : new BootCopy(host.files(), host.control());
    state = new StateFile(environment.storage(), boot.id(), copy);
    time = new CollectorTime(clock, state);
    spool = new Spool(environment.storage(), time.now());
    holds = new Holds(state, environment.storage(), clock, time);
    wasHeld = isHeld();
    tracker = new FindingTracker(config.rules());

    var catalogue = new LogCatalogue(config.rules().log());
    kernelLog =
        new KernelLogSource(
            host.files(),
            catalogue,
            config.rules().mountsOrDefault(),
            state.get().boot().logOrEmpty(),
            boot::uptime);
    logCheck = new KernelLogCheck(catalogue);
    rises = new CounterRises(state.get().boot().risesOrEmpty());
    gpuTrends = new GpuTrends(rises, state.get().gpusOrEmpty());
    trendStore = new TrendStore(rises, gpuTrends);
    var context =
        new SourceContext(
            boot::uptime,
            () -> isHeld() || nvml.isShut(),
            () -> tracker.isSettling(boot.uptime()) || isDisrupting(),
            rises);
    poller =
        new Poller(
            Stream.concat(
                    Catalogue.sources(
                        host,
                        context,
                        kernelLog,
                        gpuTrends,
                        () -> state.get().scriptsOrEmpty(),
                        () -> state.get().baseline(),
                        config.rules())
                        .stream(),
                    Stream.of(
                        NodeJobs.source(host.files(), () -> drain != null),
                        new GpuOwnersSource(host.files(), nvml.lastSample())))
                .toList(),
            loop,
            environment.workers(),
            config.telemetryInterval(),
            config.deadline(),
            this::reviewSoon);
    tools = new Tools(config, environment, boot, state, context.settling(), this::reviewSoon);
    diagnosis = new Diagnosis(config.rules());
    interventionGuard = new InterventionGuard(state, holds::current, config.handsOff());
    var repairer =
        new Repairer(
            host,
            config.repairLimits(),
            boot,
            clock,
            new UndoLog(environment.storage(), host.control(), boot.id()),
            new RunningAgentServices(
                config,
                environment,
                nvml,
                kernelLog,
                rises,
                state,
                tools::latest,
                this::commandId,
                this::send));
    executor =
        new CommandExecutor(
            repairer,
            interventionGuard,
            state,
            boot,
            loop,
            environment.workers(),
            new CommandListener());
    scripts =
        new ScriptSchedule(
            new Probes(config.probes(), host, clock),
            config.allowed().contains(ActionType.RUN_PROBE),
            state,
            environment,
            () -> isHeld() || executor.busyWith() != null,
            () -> drain != null,
            () -> poller.readNow(ScriptResults.class));
    inquiries = new Inquiries(environment, this::send);
    var hello =
        new AgentMessage.Hello(
                Protocol.VERSION,
                Version.current(),
                boot.id(),
                spool.id(),
                repairer.available().stream().map(ActionType::word).sorted().toList(),
                config.simulated())
            .from(machine.map(MachineId::value).orElse(null));
    uplink =
        new Uplink(
            environment.collectors(),
            spool,
            loop,
            clock,
            boot,
            environment.random(),
            hello,
            new UplinkListener());
    reporter = new Reporter(config, host, tracker, executor, state, holds, uplink);
    events = new HostEvents(poller, loop);
    environment.workers().execute(host.control()::endOrphanedTests);
    environment.host().nvml().onEvent(events::nvmlEvent);
  }

  public void tick() {
    if (ticks++ == 0) {
      reporter.logLimitations();
      executor.recover();
    }
    // A passing state must be seen to pass, even if its end is not announced.
    if (tracker.isDebouncing()) {
      poller.hasten();
    }
    poller.tick();
    uplink.tick();
    if (wasHeld || isDisrupting()) {
      tools.disturb();
    } else {
      tools.tick();
    }
    if (ticks % TICKS_BETWEEN_REVIEWS == 0) {
      rereadHolds();
      state.checkDisk();
      executor.recheckRefusals();
      scripts.tick();
    }
    // Time alone can end a debounce or a grace, or age the evidence.
    boolean quiet =
        tracker.open().isEmpty() && drain == null && executor.busyWith() == null && !wasHeld;
    if (tracker.isDebouncing()
        || rereadingUntilTick > 0
        || (quiet
            ? ticks - reviewedAtTick >= TICKS_BETWEEN_QUIET_REVIEWS
            : ticks % TICKS_BETWEEN_REVIEWS == 0)
        || ticks == TICKS_TO_WAIT_FOR_SOURCES) {
      reviewSoon();
    }
  }

  /**
   * Follows the kernel log on the calling thread until that is interrupted, so that a fault is
   * pushed at once and a storm is not lost. Without it the log is read at each tick.
   */
  public void followKernelLog() throws InterruptedException {
    kernelLog.follow(events::kernelLogGrew);
  }

  /** Reads at once what the host announces to it. Without that, it is read at each tick. */
  ChangeListener changeListener() {
    return events;
  }

  /** Whether stopping now would leave the node half taken apart. Any thread may ask. */
  public boolean isDisrupting() {
    return executor.isDisrupting();
  }

  /** Whether a repair or a test is running. */
  boolean isBusy() {
    return executor.busyWith() != null;
  }

  void noteReload(Reload reload) {
    spool.append(List.of(new Event.Reloaded(reload.describe())), time.now());
    reviewSoon();
  }

  /** Tells the collector that the silence to come is no fault. */
  public void announceLeaving() {
    executor.cancel();
    spool.append(List.of(new Event.Leaving()), time.now());
    review(false);
  }

  /** Whether waiting could still get an event to the collector. */
  public boolean hasEventsInFlight() {
    return uplink.isConnected() && spool.after(0).isPresent();
  }

  public void close() {
    uplink.close();
    spool.trim();
  }

  /** For an agent whose process goes on, once nothing follows the log any more. */
  void closeKernelLog() {
    kernelLog.close();
  }

  private String commandId() {
    return requireNonNullElse(executor.busyWith(), "");
  }

  private void send(AgentMessage message) {
    uplink.sendIfConnected(message);
  }

  private boolean isHeld() {
    return holds.current().isPresent();
  }

  private void onMessage(CollectorMessage message) {
    switch (message) {
      case CollectorMessage.Welcome(long epoch, _, var guidance, var at, _) -> {
        time.welcomed(at);
        // The collector forgets a test when it restarts or loses the connection.
        executor.cancel();
        state.remember(state.get().withEpoch(Math.max(epoch, state.get().epoch())));
        if (!guidance.baseline().merge(state.get().baseline()).equals(state.get().baseline())) {
          tracker.skipDebounceOnce();
        }
        applyGuidance(guidance);
      }
      case CollectorMessage.Guidance guidance -> {
        // Not at a welcome: to a diskless node that has just booted, every generation is new.
        if (guidance.accepted() == null
            && guidance.baseline().generation() > state.get().baseline().generation()) {
          forget(_ -> true);
        }
        applyGuidance(guidance);
      }
      case CollectorMessage.Order order -> {
        rereadHolds();
        executor.take(order);
      }
      case CollectorMessage.Inquiry inquiry -> inquiries.take(inquiry);
      case CollectorMessage.Cancel(String id) -> {
        if (id.equals(executor.busyWith())) {
          executor.cancel();
        }
      }
      case CollectorMessage.UnreadableOrder(String id, String reason) ->
          executor.refuse(
              id, "this agent does not understand the command, and may need an upgrade: " + reason);
      case CollectorMessage.Alive(var at) -> {
        if (time.heard(at)) {
          reviewSoon();
        }
      }
      case CollectorMessage.Ack _, CollectorMessage.StandingBy _, CollectorMessage.Unknown _ -> {}
    }
  }

  /** Drops all that is remembered of these faults. One that is still there is found again. */
  private void forget(Predicate<Finding.Key> faults) {
    kernelLog.forget(faults);
    scripts.forgetFailures(faults);
    rises.forget(faults);
    gpuTrends.forget(faults);
    tools.forget(faults);
    state.remember(trendStore.addTo(state.get(), boot.uptime(), true));
    poller.readAll();
    rereadingUntilTick = ticks + TICKS_TO_WAIT_FOR_SOURCES;
  }

  private void applyGuidance(CollectorMessage.Guidance guidance) {
    if (guidance.accepted() != null) {
      tracker.accept(guidance.accepted());
      forget(Set.copyOf(guidance.accepted())::contains);
    }
    state.remember(
        state
            .get()
            .withBaseline(guidance.baseline().merge(state.get().baseline()))
            .withHold(guidance.hold()));
    if (!Objects.equals(drain, guidance.drain())) {
      drain = guidance.drain();
      poller.readNow(NodeJobs.class);
    }
    rereadHolds();
    review(false);
  }

  private void rereadHolds() {
    holds.reread();
    boolean held = isHeld();
    if (held != wasHeld) {
      wasHeld = held;
      poller.readAll();
      reviewSoon();
      if (held) {
        executor.cancel();
        // A call that is stuck would keep the GPUs from the person who has come to mend them.
        workers.execute(nvml::terminate);
      } else {
        interventionGuard.end();
        scripts.surveySoon();
      }
    }
  }

  private void reviewSoon() {
    if (!reviewQueued) {
      reviewQueued = true;
      loop.execute(() -> {
        reviewQueued = false;
        review(false);
      });
    }
  }

  /** From the latest readings to the collector: findings, events, report and series. */
  private void review(boolean afterRepair) {
    if (ticks < TICKS_TO_WAIT_FOR_SOURCES && !poller.allAnswered()) {
      return;
    }
    // The readings from before an accept still hold what it has dropped.
    if (!afterRepair && ticks < rereadingUntilTick && poller.isRereading()) {
      return;
    }

    reviewedAtTick = ticks;
    Snapshot snapshot =
        new Snapshot(poller.states(), boot.uptime(), state.get().baseline())
            .with(state.get().boot().logOrEmpty())
            .with(gpuTrends.earlierAnswers())
            .with(
                new AgentCheck.Status(time.nodeAhead().orElse(null), state.failure().orElse(null)));
    snapshot = tools.latest().addTo(machine.map(snapshot::with).orElse(snapshot));
    tools.watch(snapshot);
    spool.append(
        flaps.update(
            snapshot, !isDisrupting() && !isHeld() && !tracker.isSettling(snapshot.sinceBoot())),
        time.now());
    // What comes and goes while we take a driver apart is no news.
    if (!isDisrupting()) {
      diagnose(snapshot, afterRepair);
    }
    if (rereadingUntilTick > 0) {
      // After an accept the collector waits for a report.
      rereadingUntilTick = 0;
      uplink.resendReport();
    }
    reporter.report(snapshot, drain);
  }

  private void diagnose(Snapshot snapshot, boolean afterRepair) {
    interventionGuard.watch(snapshot);
    Assessment assessment = diagnosis.assess(snapshot);
    FindingChanges changes = tracker.update(assessment, snapshot.sinceBoot(), afterRepair);
    record(changes);
    uplink.publishEvents();
    AgentState.ThisBoot thisBoot = state.get().boot();
    state.remember(
        trendStore.addTo(
            state
                .get()
                .withBaseline(
                    firstLook.noteIn(
                        NodeDescription.baseline(snapshot),
                        assessment,
                        snapshot.sinceBoot(),
                        wasHeld))
                .withBoot(logCheck.remember(snapshot).map(thisBoot::withLog).orElse(thisBoot)),
            snapshot.sinceBoot(),
            afterRepair || !changes.raised().isEmpty()));
  }

  /** The self-test loads each GPU, which shows a narrow link where no job has yet. */
  private void takeLinkWidths(List<TestResult> tests) {
    for (TestResult test : tests) {
      if (test.is(TestKind.GPU) && test.verdict() != TestVerdict.UNKNOWN) {
        Numbers.parse(test.facts().getOrDefault(SelfTest.PCIE_LANES, ""))
            .ifPresent(lanes -> gpuTrends.testedAt(test.device(), lanes));
      }
    }
  }

  private void record(FindingChanges changes) {
    changes.cleared().forEach(finding -> LOG.info("Cleared: " + finding.title()));
    changes
        .raised()
        .forEach(finding ->
            LOG.info(
                "Found ("
                    + finding.shownSeverity().word()
                    + "): "
                    + finding.title()
                    + ": "
                    + finding.evidence()));
    spool.append(
        Stream.<Event>concat(
                changes.cleared().stream().map(Event.Cleared::new),
                changes.raised().stream().map(Event.Raised::new))
            .toList(),
        time.now());
  }

  private final class UplinkListener implements Uplink.Listener {
    @Override
    public long epoch() {
      return state.get().epoch();
    }

    @Override
    public void onMessage(CollectorMessage message) {
      Agent.this.onMessage(message);
    }
  }

  private final class CommandListener implements CommandExecutor.Listener {
    @Override
    public void record(Event event) {
      spool.append(List.of(event), time.now());
      if (event instanceof Event.Result(_, ActionResult result)) {
        scripts.take(result.tests());
        takeLinkWidths(result.tests());
      }
      reviewSoon();
    }

    @Override
    public void rereadNode(boolean linksDisturbed, Runnable whenFresh) {
      nvml.reopen();
      if (linksDisturbed) {
        tracker.linksDisturbed(boot.uptime());
      }
      boolean ours = isDisrupting();
      if (ours) {
        tools.disturb();
        scripts.surveySoon();
      }
      poller.refresh(() -> {
        if (ours) {
          interventionGuard.resetSeen();
          flaps.forget();
        }
        whenFresh.run();
        review(true);
      });
    }

    @Override
    public void changed() {
      reviewSoon();
    }
  }
}
