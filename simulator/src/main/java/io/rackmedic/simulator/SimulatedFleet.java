package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Simulated nodes, each with the real agent and a real connection, all on one Vert.x context. */
public final class SimulatedFleet {
  private static final int DEVICES = 8;
  private static final Duration BETWEEN_MISHAPS = Duration.ofSeconds(8);
  private static final Duration FIRST_MISHAP = Duration.ofSeconds(3);
  private static final Duration OF_A_MISHAP = Duration.ofSeconds(45);

  private final Vertx vertx;
  private final Context context;
  private final RandomGenerator random = new SplittableRandom();
  private final List<SimulatedHost> hosts = new ArrayList<>();
  private long turn;

  private SimulatedFleet(Vertx vertx) {
    this.vertx = vertx;
    this.context = vertx.getOrCreateContext();
  }

  /** Nodes are numbered from 1. */
  public static String nameOf(String prefix, int number) {
    return Hostlist.requireName(String.format(Locale.ROOT, "%s%03d", prefix, number));
  }

  /**
   * Starts the nodes, which run until Vert.x is closed.
   *
   * @param prefix begins each node's name
   * @param withoutUvm the number of one that has booted without nvidia_uvm, or 0
   */
  public static SimulatedFleet start(
      Vertx vertx, Address collector, JoinToken token, String prefix, int nodes, int withoutUvm) {
    var fleet = new SimulatedFleet(vertx);
    WebSocketTransport.Client client = WebSocketTransport.client(vertx, token, nodes);
    for (int number = 1; number <= nodes; number++) {
      String name = nameOf(prefix, number);
      // Derived, not random, so that the same nodes are let back in when the simulator is run
      // again.
      var transport =
          new WebSocketTransport(
              client, collector, name, Secrets.hash(token.secret() + "/" + name), token);
      boolean bootedWithoutUvm = number == withoutUvm;
      fleet.context.runOnContext(_ -> fleet.add(name, transport, bootedWithoutUvm));
    }
    return fleet;
  }

  private void add(String name, Transport transport, boolean bootedWithoutUvm) {
    SimulatedHost host = SimulatedHost.of(name, DEVICES, DEVICES);
    host.work(random, Duration.ofHours(1));
    if (bootedWithoutUvm) {
      host.kernel().unload("nvidia_uvm");
      host.gpus().removeUvmNodes();
    }
    hosts.add(host);
    var node =
        new SimulatedNode(host, transport, random, task -> context.runOnContext(_ -> task.run()));
    long tick = Poller.TICK.toMillis();
    vertx.setPeriodic(1 + random.nextLong(tick), tick, _ -> node.tick());
  }

  /** Does something to a node after a while. */
  public void after(Duration delay, int number, Consumer<SimulatedHost> change) {
    context.runOnContext(_ ->
        vertx.setTimer(Math.max(1, delay.toMillis()), _ -> change.accept(hosts.get(number - 1))));
  }

  /** Breaks these nodes one after another, for ever. */
  public void makeTrouble(List<Integer> numbers, List<Mishap> mishaps) {
    context.runOnContext(_ ->
        vertx.setPeriodic(
            FIRST_MISHAP.toMillis(),
            BETWEEN_MISHAPS.toMillis(),
            _ -> {
              int number = numbers.get((int) (turn % numbers.size()));
              // Shifted each round, so that no node always has the same trouble.
              Mishap mishap = mishaps.get((int) ((turn + turn / numbers.size()) % mishaps.size()));
              turn++;
              after(Duration.ZERO, number, mishap::strike);
              after(OF_A_MISHAP, number, mishap::pass);
            }));
  }
}
