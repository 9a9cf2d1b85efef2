package io.rackmedic.app.simulation;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.collector.policy.node.Connection;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Another machine that runs a real agent on a copy of a node's data folder, under its name. It has
 * no adapter, and has logged an Xid.
 */
final class Clone implements Transport {
  private final World world;
  private final Machine original;
  private final Instant endsAt;
  private final Deque<Runnable> loop = new ArrayDeque<>();
  private final Agent agent;

  Clone(World world, Machine original, MemoryStorage folder, Duration lasting) {
    this.world = world;
    this.original = original;
    this.endsAt = world.now().plus(lasting);
    SimulatedHost host = SimulatedHost.of(original.name, 1, 0);
    host.files().put(Machine.UUID_FILE, "a clone's");
    host.files().put("/proc/sys/kernel/random/boot_id", "clone-" + world.clockTime());
    host.kernel().log(Hardware.XID_119);
    new FolderOwner(folder, host.files()).claim(original.name, world.now());
    agent =
        new Agent(
            Setup.agentConfig(original.name),
            new AgentEnvironment(
                host.asHost(),
                folder,
                List.of(this),
                world,
                world.random,
                loop::add,
                Runnable::run));
  }

  /** Returns whether it still runs. */
  boolean step() {
    agent.tick();
    while (!loop.isEmpty()) {
      loop.remove().run();
    }
    return world.now().isBefore(endsAt);
  }

  /**
   * It connects only while the original is connected or is known to have a clone. Otherwise the
   * collector would rightly take it for a replacement of the node.
   */
  @Override
  public Connection connect(Listener listener) {
    if (original.network.isOpen() || world.published.isCloned(original.name)) {
      listener.opened();
    } else {
      listener.closed("no route to host");
    }
    var channel = new Channel(listener);
    return new Connection() {
      @Override
      public void send(String text) {
        world.fleet.hear(original.name, channel, Network.parse(text));
      }

      @Override
      public void close() {}
    };
  }

  private final class Channel implements AgentChannel {
    private final Listener listener;

    Channel(Listener listener) {
      this.listener = listener;
    }

    @Override
    public void send(CollectorMessage message) {
      world.referee.require(false, "clone-admitted", original.name, message);
    }

    @Override
    public void close(String reason) {
      world.referee.count("clone-refused");
      listener.closed(reason);
    }

    @Override
    public String address() {
      return "192.0.2.200";
    }

    @Override
    public SeriesTable readings() {
      return SeriesTable.EMPTY;
    }
  }
}
