package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentConfig;
import io.rackmedic.agent.run.Surroundings;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Simulated nodes, each with the real agent and a real connection, all on one Vert.x context. */
public final class SimulatedFleet {
  private static final int DEVICES = 8;
  private static final List<Mishap> MISHAPS = List.of(Mishap.values());
  private static final int TICKS_BETWEEN_WORK = 10;
  private static final int TICKS_BETWEEN_MISHAPS = 8;
  private static final int TICKS_OF_A_MISHAP = 45;

  private final Vertx vertx;
  private final Context context;
  private final RandomGenerator random = new SplittableRandom();
  private final List<SimulatedHost> hosts = new ArrayList<>();
  private long ticks;

  private SimulatedFleet(Vertx vertx) {
    this.vertx = vertx;
    this.context = vertx.getOrCreateContext();
  }

  /**
   * Starts the nodes, which run until Vert.x is closed.
   *
   * @param prefix begins each node's name
   * @param faults whether to break one after another
   */
  public static void start(
      Vertx vertx, Address collector, JoinToken token, String prefix, int nodes, boolean faults) {
    var fleet = new SimulatedFleet(vertx);
    WebSocketTransport.Client client = WebSocketTransport.client(vertx, token, nodes);
    for (int number = 1; number <= nodes; number++) {
      String name = Hostlist.requireName(String.format(Locale.ROOT, "%s%03d", prefix, number));
      // Derived, not random, so that the same nodes are let back in when the simulator is run
      // again.
      var transport =
          new WebSocketTransport(
              client, collector, name, Secrets.hash(token.secret() + "/" + name), token);
      boolean bootedWithoutUvm = faults && number == nodes;
      fleet.context.runOnContext(_ -> fleet.add(name, transport, bootedWithoutUvm));
    }
    if (faults) {
      fleet.context.runOnContext(
          _ -> vertx.setPeriodic(Poller.TICK.toMillis(), _ -> fleet.makeTrouble()));
    }
  }

  private void add(String name, Transport transport, boolean bootedWithoutUvm) {
    SimulatedHost host = SimulatedHost.of(name, DEVICES, DEVICES);
    host.work(random, Duration.ofHours(1));
    if (bootedWithoutUvm) {
      host.kernel().unload("nvidia_uvm");
      host.gpus().removeUvmNodes();
    }
    hosts.add(host);
    AgentConfig config = AgentConfig.DEFAULT.simulating();
    // Nothing in memory blocks, so the work of the agent's workers is done on the spot.
    var agent =
        new Agent(
            config,
            new Surroundings(
                host.asHost(),
                new MemoryStorage(),
                transport,
                Clock.SYSTEM,
                random,
                task -> context.runOnContext(_ -> task.run()),
                Runnable::run));
    long tick = Poller.TICK.toMillis();
    vertx.setPeriodic(1 + random.nextLong(tick), tick, _ -> agent.tick());
    vertx.setPeriodic(
        tick * TICKS_BETWEEN_WORK,
        _ -> host.work(random, Poller.TICK.multipliedBy(TICKS_BETWEEN_WORK)));
  }

  private void makeTrouble() {
    if (ticks++ % TICKS_BETWEEN_MISHAPS == 2) {
      long turn = ticks / TICKS_BETWEEN_MISHAPS;
      SimulatedHost host = hosts.get((int) (turn % hosts.size()));
      // Shifted each round, so that no node always has the same trouble.
      Mishap mishap = MISHAPS.get((int) ((turn + turn / hosts.size()) % MISHAPS.size()));
      mishap.strike(host);
      vertx.setTimer(Poller.TICK.toMillis() * TICKS_OF_A_MISHAP, _ -> mishap.pass(host));
    }
  }
}
