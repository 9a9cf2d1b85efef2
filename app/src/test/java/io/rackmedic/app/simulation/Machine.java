package io.rackmedic.app.simulation;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.node.Baseline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * One node: its power, its processes and the real agent. The agent's workers run on the calling
 * thread. A slow or hung call is simulated by delaying the worker's result.
 */
final class Machine {
  /** Whether it runs. */
  enum Power {
    ON,
    /** Until someone power-cycles it. */
    HUNG,
    BOOTING,
    OFF
  }

  /** Within this time the agent has read most changes, and waited out their debounce. */
  private static final Duration TICKING_AFTER_A_CHANGE = World.STEP.multipliedBy(6);

  /** Ten ticks until the slowest read, and three for its debounce. */
  static final Duration TICKING_AFTER_A_CHANGE_READ_SELDOM = World.STEP.multipliedBy(13);

  /** Enough to wait out the debounce of what the agent has just read. */
  private static final Duration TICKING_AFTER_A_READ = World.STEP.multipliedBy(4);

  private static final Duration BETWEEN_IDLE_TICKS = Duration.ofMinutes(3);

  static final String UUID_FILE = "/sys/class/dmi/id/product_uuid";

  private static final int INSTALLER_PID = 4343;

  final String name;
  final Hardware hardware;
  final SimulatedPrograms programs;
  final Network network;
  final WallClock clock;

  private final World world;
  private final AgentConfig config;

  private final Deque<Runnable> loop = new ArrayDeque<>();
  private final List<DelayedResult> delayedResults = new ArrayList<>();
  private MemoryStorage storage = new MemoryStorage();
  private MemoryStorage snapshot;
  private Clone clone;
  private Agent agent;
  private Power power = Power.ON;
  private Instant startsAt;
  private Instant tickingUntil = Instant.EPOCH;
  private Instant tickedAt = Instant.EPOCH;
  private Instant installerEndsAt;
  private Instant graceEndsAt = Instant.EPOCH;
  private Job job;
  private int jobPid = 4242;

  /** When the running worker's result is due; null if it is not delayed. */
  private BooleanSupplier workerEnds;

  private boolean ranProgram;
  private Nvml.Call stuckCall;

  private record DelayedResult(BooleanSupplier isDue, Runnable answer) {}

  Machine(World world, String name) {
    this.world = world;
    this.name = name;
    hardware = new Hardware(world, name, this::keepTicking, this::keepTickingFor);
    programs = new SimulatedPrograms(world, this);
    network = new Network(world, this);
    config = Setup.agentConfig(name);
    clock = new WallClock(world, name);
    hardware.host.files().put(UUID_FILE, SimulatedBmcs.uuidOf(name));
    startsAt = world.now();
    if (!name.equals(Setup.UPGRADED)) {
      var state = new StateFile(storage, "", null);
      state.remember(state.get().withBaseline(Baseline.EMPTY.afterFirstLook(Set.of())));
    }
  }

  Power power() {
    return power;
  }

  Job job() {
    return job;
  }

  /** Whether the agent's reports reach the collector without delay. */
  boolean isReporting() {
    return agent != null && network.isUpToDate();
  }

  /** Whether the agent is running a disruptive repair. */
  boolean isDisrupted() {
    return agent != null && agent.isDisrupting();
  }

  /** Whether links may be training, after a boot or a repair. */
  boolean isInGrace() {
    return world.now().isBefore(graceEndsAt);
  }

  /** To save time, an agent is seldom ticked while its host does not change. */
  void keepTicking() {
    keepTickingFor(TICKING_AFTER_A_CHANGE);
  }

  private void keepTickingFor(Duration duration) {
    tickingUntil = Collections.max(List.of(tickingUntil, world.now().plus(duration)));
  }

  void step() {
    Instant now = world.now();
    if (clone != null && !clone.step()) {
      clone = null;
    }
    if (power == Power.BOOTING && !now.isBefore(startsAt)) {
      boot();
    }
    if (power != Power.ON) {
      return;
    }
    hardware.step(world.scheduler.takesJobs(name));
    if (installerEndsAt != null && !now.isBefore(installerEndsAt)) {
      endInstaller();
    }
    if (job != null && !now.isBefore(job.endsAt())) {
      endJob();
      world.scheduler.jobEnded(name);
    }
    if (agent == null && !now.isBefore(startsAt)) {
      startAgent();
    }
    if (agent != null) {
      runAgent();
    }
  }

  private void runAgent() {
    Instant now = world.now();
    if (hardware.host.kernel().isRebootRequested() && !agent.isDisrupting()) {
      world.referee.disrupted(name, ActionType.REBOOT);
      boolean hangs = world.bmcs.hangsInReboot(name);
      shutDown(hangs ? Power.HUNG : Power.BOOTING);
      if (hangs) {
        world.referee.count("reboot-hung");
        world.referee.crashed(name);
      }
      return;
    }
    if (agent.isDisrupting()) {
      graceEndsAt = now.plus(Setup.GRACE);
      keepTickingFor(TICKING_AFTER_A_READ);
    }

    for (DelayedResult each : List.copyOf(delayedResults)) {
      if (each.isDue().getAsBoolean()) {
        delayedResults.remove(each);
        loop.add(each.answer());
      }
    }
    if (!now.isBefore(graceEndsAt)
        && tickedAt.isBefore(graceEndsAt)
        && !hardware.faults().isEmpty()) {
      keepTicking();
    }
    if (now.isBefore(tickingUntil)
        || !network.isUpToDate()
        || !now.isBefore(tickedAt.plus(BETWEEN_IDLE_TICKS))) {
      tickedAt = now;
      agent.tick();
    } else if (Duration.between(tickedAt, now).toSeconds() % Setup.HEARTBEAT.toSeconds()
        == World.STEP.toSeconds()) {
      network.sendHeartbeat();
    }
    runQueuedTasks();
  }

  void runQueuedTasks() {
    while (!loop.isEmpty()) {
      loop.remove().run();
    }
  }

  /** Another machine starts with its name and a copy of its disk. */
  void startClone(Duration lasting) {
    if (clone == null && isReporting()) {
      world.log(name, "has a clone for " + lasting);
      clone = new Clone(world, this, storage.copy(), lasting);
    }
  }

  void takeSnapshot() {
    snapshot = storage.copy();
  }

  private void damageFolder() {
    if (snapshot != null && world.byChance(0.4)) {
      world.log(name, "its data folder is put back to an earlier copy");
      world.referee.count("folder-restored");
      storage = snapshot.copy();
    } else if (world.byChance(0.2)) {
      world.log(name, "its state.json is deleted");
      world.referee.count("state-deleted");
      storage.delete(StateFile.NAME);
    }
  }

  private void startAgent() {
    damageFolder();
    var owner = new FolderOwner(storage, hardware.host.files());
    owner.claim(name, clock.now());
    owner.welcomed(name);
    hardware.showUptime();
    keepTicking();
    agent =
        new Agent(
            config,
            new AgentEnvironment(
                new Host(hardware.host.files(), hardware.host.control(), new HangingNvml()),
                storage,
                List.of(network),
                clock,
                world.random,
                this::post,
                this::work));
  }

  private void post(Runnable task) {
    if (workerEnds == null) {
      loop.add(task);
    } else {
      delayedResults.add(new DelayedResult(workerEnds, task));
    }
  }

  private void work(Runnable task) {
    task.run();
    workerEnds = null;
    if (ranProgram) {
      ranProgram = false;
      hardware.keepUvmNodesMissing();
    }
  }

  void programStarted() {
    if (!ranProgram) {
      ranProgram = true;
      Instant end = world.now().plusSeconds(5L + world.random.nextInt(15));
      workerEnds = () -> !world.now().isBefore(end);
    }
  }

  private final class HangingNvml implements Nvml {
    private int terminations;
    private boolean justSampled;
    private boolean answered;

    @Override
    public NvmlSample sample(List<String> expected) {
      NvmlSample sample = hardware.host.gpus().sample(expected);
      justSampled = true;
      noteWhether(sample.code() == NvmlCode.SUCCESS);
      if (hardware.hasUnresponsiveGpu()) {
        keepTickingFor(TICKING_AFTER_A_CHANGE_READ_SELDOM);
      }
      stuckCall = null;
      if (hardware.has(Fault.Kind.DRIVER_HUNG)) {
        return hang(Fault.Kind.DRIVER_HUNG, null);
      }
      return hardware.has(Fault.Kind.GPU_HUNG)
              && !hardware.hasLostGpu()
              && answered
              && expected.contains(Hardware.LOSABLE_GPU)
          ? hang(Fault.Kind.GPU_HUNG, Hardware.LOSABLE_GPU)
          : sample;
    }

    /** A kill ends a call that waits for one GPU, but not one that waits for the whole driver. */
    private NvmlSample hang(Fault.Kind kind, String gpu) {
      int before = terminations;
      stuckCall = new Call("nvmlDeviceGetTemperature", gpu);
      workerEnds = () -> !hardware.has(kind) || (gpu != null && terminations != before);
      keepTickingFor(TICKING_AFTER_A_CHANGE.multipliedBy(3));
      return NvmlSample.unavailable(NvmlCode.HUNG);
    }

    private void noteWhether(boolean answers) {
      if (answered != answers) {
        answered = answers;
        keepTickingFor(TICKING_AFTER_A_READ);
      }
    }

    @Override
    public Optional<Call> callInProgress() {
      return Optional.ofNullable(stuckCall);
    }

    @Override
    public void release() {
      noteWhether(answered && justSampled);
      justSampled = false;
      hardware.host.gpus().release();
    }

    @Override
    public boolean terminate() {
      terminations++;
      release();
      return true;
    }
  }

  /** As {@code kill -9}. It starts again after a while. */
  void killAgent(Duration lasting) {
    if (agent != null) {
      world.log(name, "its agent is killed for " + lasting);
      network.cut(true);
      dropAgent();
      startsAt = world.now().plus(lasting);
    }
  }

  private void dropAgent() {
    world.referee.agentStopped(name, isDisrupted());
    agent = null;
    loop.clear();
    delayedResults.clear();
    stuckCall = null;
  }

  /** A panic, or a power cycle: it boots without notice. */
  void crash() {
    stop(Power.BOOTING, "crashes or is power-cycled");
    world.referee.crashed(name);
  }

  void hang() {
    stop(Power.HUNG, "hangs");
    world.referee.crashed(name);
  }

  /** The agent says that it is leaving. */
  void shutDown(Power next) {
    if (agent != null) {
      agent.announceLeaving();
      runQueuedTasks();
      network.closeAfterSending();
    }
    stop(next, "shuts down");
  }

  void losePower() {
    stop(Power.OFF, "loses its power");
  }

  void powerOn() {
    stop(Power.BOOTING, "is powered on");
  }

  private void stop(Power next, String how) {
    world.log(name, how);
    network.stopWithoutClosing();
    dropAgent();
    power = next;
    startsAt = world.now().plusSeconds(30L + world.random.nextInt(40));
  }

  private void boot() {
    world.log(name, "has booted");
    power = Power.ON;
    storage = name.equals(Setup.DISKLESS) ? new MemoryStorage() : storage;
    endJob();
    endInstaller();
    hardware.boot(Duration.ofSeconds(world.random.nextInt(40)));
    graceEndsAt = world.now().plus(Setup.GRACE).minus(Hardware.UPTIME_AT_START);
    world.referee.booted(name);
    world.scheduler.booted(name);
  }

  void startJob(String id, Duration lasting) {
    // Someone has lifted the drain since the reboot was ordered, which no collector can prevent.
    if (hardware.host.kernel().isRebootRequested()) {
      return;
    }
    job = new Job(id, "user", world.now().plus(lasting));
    if (world.setup.endsJobs()) {
      // Only then does it matter whose a GPU is, and reading that takes ticks.
      // A kernel does not use a process id again between two of the agent's readings.
      hardware.host.gpus().startJob(gpuOfJob(), ++jobPid, id);
      keepTicking();
    } else {
      hardware.host.kernel().startProcess(jobPid, "train", 1000, "/dev/nvidia0");
    }
    showLoad(90);
  }

  /** A job whose id has an odd sum of digits gets the GPU that can be lost. */
  private int gpuOfJob() {
    return Math.floorMod(job.id().hashCode(), 2);
  }

  boolean hasJobOnLostGpu() {
    return job != null && gpuOfJob() == 1 && hardware.hasLostGpu();
  }

  void endJob() {
    job = null;
    hardware.host.gpus().endJob(jobPid);
    showLoad(0);
  }

  /** With a scheduler to ask, nothing depends on the load, and it would cost a report. */
  private void showLoad(int percent) {
    if (world.setup.scheduler() == Setup.SchedulerKind.NONE) {
      hardware.host.gpus().set(0, NvmlValue.BUSY_PERCENT, percent);
      keepTickingFor(TICKING_AFTER_A_READ);
    }
    if (!world.scheduler.takesJobs(name)) {
      keepTicking();
    }
  }

  /** The agent refuses repairs meanwhile. */
  void runInstaller(Duration lasting) {
    world.log(name, "runs dkms for " + lasting);
    installerEndsAt = world.now().plus(lasting);
    hardware.host.kernel().startProcess(INSTALLER_PID, "dkms", 0, "/dev/null");
  }

  /** What Slurm's prolog reads. */
  String verdict() {
    return hardware.host.files().optionalText("/run/rackmedic/verdict").orElse("");
  }

  private void endInstaller() {
    installerEndsAt = null;
    hardware.host.kernel().endProcess(INSTALLER_PID);
    keepTicking();
  }
}
