package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Simulated nodes, each with a real connection, all on one Vert.x context. The first few run the
 * real agent. The others are dormant until they are broken, held or given an order.
 */
public final class SimulatedFleet {
  private static final int DEVICES = 8;
  private static final int AWAKE_FROM_THE_START = 64;

  /** One thread does every TLS handshake, and with more at once none would finish in time. */
  private static final int MAX_UNANSWERED = 250;

  private static final Duration FAULT_INTERVAL = Duration.ofSeconds(8);
  private static final Duration FIRST_FAULT_DELAY = Duration.ofSeconds(3);
  private static final Duration FAULT_DURATION = Duration.ofSeconds(45);

  private final Vertx vertx;
  private final Context context;
  private final RandomGenerator random = new SplittableRandom();
  private final List<Slot> slots = new ArrayList<>();
  private final Set<Object> unanswered = new HashSet<>();
  private @Nullable TemplateNode template;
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
      Vertx vertx,
      List<Address> collectors,
      JoinToken token,
      String prefix,
      int nodes,
      int withoutUvm) {
    var fleet = new SimulatedFleet(vertx);
    WebSocketTransport.Client client =
        WebSocketTransport.client(vertx, token, nodes * collectors.size());
    for (int number = 1; number <= nodes; number++) {
      String name = nameOf(prefix, number);
      // Derived, not random, so that the same nodes are let back in when the simulator is run
      // again.
      fleet.slots.add(
          fleet
          .new Slot(
              name,
              WebSocketTransport.toEach(
                  client, collectors, name, Secrets.hash(token.secret() + "/" + name), token)));
    }
    fleet.context.runOnContext(_ -> fleet.begin(withoutUvm));
    return fleet;
  }

  private void begin(int withoutUvm) {
    long tick = Poller.TICK.toMillis();
    for (int number = 1; number <= slots.size(); number++) {
      Slot slot = slots.get(number - 1);
      if (number == withoutUvm) {
        slot.host().kernel().unload("nvidia_uvm");
        slot.host().gpus().removeUvmNodes();
      } else if (number <= AWAKE_FROM_THE_START) {
        var _ = slot.host();
      }
      vertx.setPeriodic(1 + random.nextLong(tick), tick, _ -> slot.tick());
    }
  }

  private TemplateNode template() {
    if (template == null) {
      TemplateNode first = new TemplateNode(DEVICES, random);
      vertx.setPeriodic(Poller.TICK.toMillis(), _ -> first.tick());
      template = first;
    }
    return template;
  }

  /** One node, dormant or awake. */
  private final class Slot {
    private final String name;
    private final List<HandoverTransport> transports;
    private @Nullable DormantNode dormant;
    private @Nullable SimulatedHost host;
    private @Nullable SimulatedNode awake;

    Slot(String name, List<Transport> collectors) {
      this.name = name;
      this.transports =
          collectors.stream()
              .map(collector -> new HandoverTransport(collector, this::wake, unanswered))
              .toList();
    }

    void tick() {
      if (awake != null) {
        awake.tick();
      } else if (unanswered.size() < MAX_UNANSWERED
          || transports.stream().anyMatch(HandoverTransport::isInUse)) {
        dormant =
            dormant != null
                ? dormant
                : new DormantNode(name, template(), List.copyOf(transports), random, this::later);
        dormant.tick();
      }
    }

    private void later(Runnable task) {
      context.runOnContext(_ -> task.run());
    }

    private void wake() {
      var _ = host();
    }

    /** Asking wakes it. */
    SimulatedHost host() {
      if (host == null) {
        host = SimulatedHost.of(name, DEVICES, DEVICES);
        host.work(random, Duration.ofHours(1));
        transports.forEach(HandoverTransport::handOver);
        awake = new SimulatedNode(host, List.copyOf(transports), random, this::later);
        if (dormant != null) {
          host.files().put("/proc/sys/kernel/random/boot_id", dormant.bootId());
          dormant = null;
          awake.tick();
        }
      }
      return host;
    }
  }

  /** Does something to a node after a while. */
  public void after(Duration delay, int number, Consumer<SimulatedHost> change) {
    context.runOnContext(_ ->
        vertx.setTimer(
            Math.max(1, delay.toMillis()), _ -> change.accept(slots.get(number - 1).host())));
  }

  /** Breaks these nodes one after another, for ever. */
  public void injectFaults(List<Integer> numbers, List<SimulatedFault> faults) {
    context.runOnContext(_ ->
        vertx.setPeriodic(
            FIRST_FAULT_DELAY.toMillis(),
            FAULT_INTERVAL.toMillis(),
            _ -> {
              int number = numbers.get((int) (turn % numbers.size()));
              // Shifted each round, so that no node always has the same trouble.
              SimulatedFault fault =
                  faults.get((int) ((turn + turn / numbers.size()) % faults.size()));
              turn++;
              after(Duration.ZERO, number, fault::inject);
              after(FAULT_DURATION, number, fault::clear);
            }));
  }
}
