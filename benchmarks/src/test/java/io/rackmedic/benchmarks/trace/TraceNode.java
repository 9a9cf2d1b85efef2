package io.rackmedic.benchmarks.trace;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.app.simulation.FakeScheduler;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A simulated host with the real agent on it, whose workers run on the calling thread. */
final class TraceNode {
  private static final Duration BOOT_TAKES = Duration.ofMinutes(4);
  private static final Duration PROGRAM_TAKES = Duration.ofSeconds(30);

  /** Slurm's default SlurmdTimeout. */
  private static final Duration SCHEDULER_NOTICES = Duration.ofMinutes(5);

  /** Longer than anything in the agent or a treatment waits before its next move. */
  private static final Duration AWAKE_FOR = Duration.ofMinutes(16);

  private static final Duration REPORTS_WITHIN = Duration.ofSeconds(90);

  /** For this long after a fault begins, the agent ticks each second as a real one does. */
  private static final Duration TIMED_CLOSELY = Duration.ofSeconds(90);

  final String name;
  final FakeScheduler.Entry inScheduler = new FakeScheduler.Entry();
  final List<PlayedFault> faults = new ArrayList<>();

  private final TraceRun run;
  private final MemoryStorage storage = new MemoryStorage();
  private final List<Delayed> delayed = new ArrayList<>();
  private Server server;
  private SimulatedHost host;
  private Agent agent;
  private DirectLink link;
  private Duration bootedAt;
  private Duration stoppedAt;
  private Duration bootsAt;
  private Duration awakeUntil;
  private Duration timedUntil;

  /** When the running worker's result is due; null if at once. */
  private BooleanSupplier workerEnds;

  private record Delayed(BooleanSupplier isDue, Runnable result) {}

  TraceNode(TraceRun run, String name) {
    this.run = run;
    this.name = name;
    awakeUntil = run.monotonic();
    timedUntil = run.monotonic();
    boot(Duration.ofDays(10));
    wakeBriefly();
  }

  /** A healthy host, and then the faults that are left. */
  private void boot(Duration uptime) {
    bootsAt = null;
    bootedAt = run.monotonic().minus(uptime);
    inScheduler.responds = true;
    server = Server.healthy(name);
    // With a clock that began anew at each boot, a new entry would pass for an old one.
    server.bmc().setClock(run.now());
    host = server.host();
    host.kernel().setUptime(uptime);
    host.control()
        .watch(_ -> {
          Duration end = run.monotonic().plus(PROGRAM_TAKES);
          workerEnds = () -> run.monotonic().compareTo(end) >= 0;
        });
    faults.forEach(fault -> fault.row.showOn(server));
    Transport transport = listener -> link = new DirectLink(run, this, listener);
    agent =
        new Agent(
            AgentConfig.DEFAULT.simulating(),
            new AgentEnvironment(
                new Host(host.files(), host.control(), new HangingNvml()),
                storage,
                List.of(transport),
                run,
                run.random,
                this::post,
                this::work));
  }

  private void post(Runnable task) {
    if (workerEnds == null) {
      Agent owner = agent;
      run.execute(() -> {
        if (owner == null || owner.equals(agent)) {
          task.run();
        }
      });
    } else {
      delayed.add(new Delayed(workerEnds, task));
    }
  }

  private void work(Runnable task) {
    task.run();
    workerEnds = null;
  }

  void begin(PlayedFault fault) {
    // A real agent has read its counters in the last few seconds.
    for (long tick = AgentConfig.DEFAULT.telemetryInterval().toSeconds();
        tick >= 0 && agent != null;
        tick--) {
      agent.tick();
      run.runQueuedTasks();
    }
    faults.add(fault);
    timedUntil = run.monotonic().plus(TIMED_CLOSELY);
    wake();
    if (has(Symptom.HOST_DEAD)) {
      stop();
    } else if (agent != null) {
      host.kernel().setUptime(uptime());
      fault.row.showOn(server);
    }
  }

  /** A technician shuts the node down, mends it and starts it. */
  void mend(PlayedFault fault) {
    faults.remove(fault);
    reboot();
  }

  private void reboot() {
    if (agent != null) {
      agent.announceLeaving();
      run.runQueuedTasks();
    }
    stop();
    bootsAt = run.monotonic().plus(BOOT_TAKES);
  }

  private void stop() {
    if (agent != null) {
      link.close();
      agent = null;
      delayed.clear();
      stoppedAt = run.monotonic();
    }
    wake();
  }

  private boolean has(Symptom symptom) {
    return faults.stream().anyMatch(fault -> fault.row.symptom() == symptom);
  }

  private Duration uptime() {
    return run.monotonic().minus(bootedAt);
  }

  Duration bootedAt() {
    return bootedAt;
  }

  boolean hasRunFor(Duration duration) {
    return agent != null && uptime().compareTo(duration) >= 0;
  }

  boolean takesJobs() {
    return inScheduler.reason == null && inScheduler.responds;
  }

  /** To save time, an agent is not ticked while nothing happens to its node. */
  void wake() {
    wakeFor(AWAKE_FOR);
  }

  /** For long enough to connect and report. */
  void wakeBriefly() {
    wakeFor(REPORTS_WITHIN);
  }

  private void wakeFor(Duration duration) {
    awakeUntil = Collections.max(List.of(awakeUntil, run.monotonic().plus(duration)));
    run.awake.add(this);
  }

  boolean isAwake() {
    return run.monotonic().compareTo(awakeUntil) < 0;
  }

  boolean isTimedClosely() {
    return run.monotonic().compareTo(timedUntil) < 0;
  }

  void tick() {
    Duration now = run.monotonic();
    if (agent == null) {
      inScheduler.responds = now.minus(stoppedAt).compareTo(SCHEDULER_NOTICES) < 0;
      if (bootsAt != null && now.compareTo(bootsAt) >= 0 && !has(Symptom.HOST_DEAD)) {
        boot(Duration.ofMinutes(1));
        wake();
      }
    } else if (host.kernel().isRebootRequested() && !agent.isDisrupting()) {
      faults.removeIf(PlayedFault::isCuredByReboot);
      reboot();
    } else {
      for (Delayed each : List.copyOf(delayed)) {
        if (each.isDue().getAsBoolean()) {
          delayed.remove(each);
          post(each.result());
        }
      }
      agent.tick();
    }
  }

  /**
   * The collector acts only on a node that it has just heard, and this agent may not be ticking.
   */
  void sendHeartbeat() {
    if (agent != null && link != null) {
      run.fleet.hear(name, link, new AgentMessage.Heartbeat(uptime().toMillis()));
    }
  }

  private final class HangingNvml implements Nvml {
    private Call stuck;

    @Override
    public NvmlSample sample(List<String> expected) {
      if (!has(Symptom.DRIVER_HUNG)) {
        return host.gpus().sample(expected);
      }
      stuck = new Call("nvmlInit_v2", null);
      workerEnds = () -> false;
      return NvmlSample.unavailable(NvmlCode.HUNG);
    }

    @Override
    public Optional<Call> callInProgress() {
      return Optional.ofNullable(stuck);
    }

    @Override
    public void release() {
      host.gpus().release();
    }
  }
}
