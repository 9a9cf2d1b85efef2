package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.time.Clock;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A simulated host with the real agent on it, which goes down and comes up again when the host
 * reboots.
 */
final class SimulatedNode {
  private static final int TICKS_OF_A_REBOOT = 5;
  private static final int TICKS_BETWEEN_WORK = 10;

  private final SimulatedHost host;
  private final AgentEnvironment environment;
  private @Nullable Agent agent;
  private int ticksUntilBoot;
  private long ticks;

  SimulatedNode(
      SimulatedHost host, List<Transport> collectors, RandomGenerator random, Executor loop) {
    this.host = host;
    // Nothing in memory blocks, so the work of the agent's workers is done on the spot.
    this.environment =
        new AgentEnvironment(
            host.asHost(),
            new MemoryStorage(),
            collectors,
            Clock.SYSTEM,
            random,
            loop,
            Runnable::run);
  }

  void tick() {
    if (++ticks % TICKS_BETWEEN_WORK == 0) {
      host.work(environment.random(), Poller.TICK.multipliedBy(TICKS_BETWEEN_WORK));
    }
    if (agent == null && ticksUntilBoot-- <= 0) {
      agent = new Agent(AgentConfig.DEFAULT.simulating(), environment);
    }
    if (agent != null && host.kernel().isRebootRequested()) {
      agent.announceLeaving();
      agent.close();
      agent = null;
      ticksUntilBoot = TICKS_OF_A_REBOOT;
      host.kernel().boot();
    } else if (agent != null) {
      agent.tick();
    }
  }
}
