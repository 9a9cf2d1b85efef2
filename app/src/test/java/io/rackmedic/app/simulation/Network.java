package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The network between one agent and the collector. It carries JSON, and delays, repeats and loses
 * it.
 */
final class Network implements Transport {

  private static final String READINGS = "{\"type\":\"readings\"";
  private static final Duration SILENCE_NOTICED_AFTER = Duration.ofSeconds(30);
  private static final int MAX_DELAY_SECONDS = 45;

  private final World world;
  private final Machine machine;
  private final List<Link> links = new ArrayList<>();

  private Instant blockedUntil = Instant.EPOCH;

  private record Message(Instant due, String text) {}

  Network(World world, Machine machine) {
    this.world = world;
    this.machine = machine;
  }

  @Override
  public Connection connect(Listener listener) {
    var link = new Link(listener);
    if (world.now().isBefore(blockedUntil)) {
      link.end(Duration.ZERO);
      link.notifyAgent("no route to host");
    } else {
      links.add(link);
      listener.opened();
    }
    return link.agentEnd;
  }

  /** Whether the node is connected, and none of its messages is delayed. */
  boolean isOpen() {
    return isUpToDate()
        && links.getLast().up.isEmpty()
        && world.view(machine.name).filter(NodeView::up).isPresent();
  }

  /** Whether there is a connection on which the agent has reported and nothing is late. */
  boolean isUpToDate() {
    Link link = links.isEmpty() ? null : links.getLast();
    return link != null
        && link.listener != null
        && link.endsAt == null
        && link.report != null
        && (link.up.isEmpty() || link.isDue(link.up));
  }

  /**
   * What was on its way is lost. The agent notices at once, and the collector perhaps only later.
   */
  void cut(boolean noticed) {
    for (Link link : links) {
      link.up.clear();
      link.end(noticed ? Duration.ZERO : SILENCE_NOTICED_AFTER);
      link.notifyAgent("the connection was reset");
    }
  }

  /** No new connection can be made meanwhile. */
  void blockFor(Duration duration) {
    blockedUntil = world.now().plus(duration);
  }

  /** The heartbeat of an agent that is not being ticked. */
  void sendHeartbeat() {
    Link link = links.getLast();
    link.post(
        link.up, Json.write(new AgentMessage.Heartbeat(machine.hardware.uptime().toMillis())));
  }

  /** The node has stopped, and closes nothing. */
  void stopWithoutClosing() {
    for (Link link : links) {
      link.listener = null;
      link.end(SILENCE_NOTICED_AFTER);
    }
  }

  void closeAfterSending() {
    links.forEach(link -> link.end(Duration.ZERO));
  }

  void collectorDied() {
    cut(true);
    links.clear();
  }

  /** Delivers what is due, and the answers to that. */
  void deliver() {
    boolean moved = true;
    while (moved) {
      moved = false;
      for (int index = 0; index < links.size(); index++) {
        moved |= links.get(index).deliver();
      }
    }
    for (int index = links.size() - 1; index >= 0; index--) {
      Link link = links.get(index);
      if (link.endsAt != null && !world.now().isBefore(link.endsAt)) {
        links.remove(index);
        world.fleet.closed(machine.name, link);
        world.runQueuedTasks();
      }
    }
  }

  static AgentMessage parse(String text) {
    try {
      return Json.read(text, AgentMessage.class);
    } catch (MalformedException e) {
      throw new AssertionError(text, e);
    }
  }

  /** One connection, as the collector has it. */
  private final class Link implements AgentChannel {
    final Deque<Message> up = new ArrayDeque<>();
    final Deque<Message> down = new ArrayDeque<>();
    Listener listener;
    Instant endsAt;
    AgentMessage.Hello hello;
    NodeReport report;

    final Connection agentEnd =
        new Connection() {
          @Override
          public void send(String text) {
            // The policy never sees readings.
            if (endsAt == null && !text.startsWith(READINGS)) {
              post(up, text);
            }
          }

          @Override
          public void close() {
            listener = null;
            end(Duration.ZERO);
          }
        };

    Link(Listener listener) {
      this.listener = listener;
    }

    void end(Duration after) {
      endsAt = requireNonNullElse(endsAt, world.now().plus(after));
    }

    void notifyAgent(String reason) {
      if (listener != null) {
        listener.closed(reason);
        listener = null;
      }
    }

    void post(Deque<Message> queue, String text) {
      queue.add(
          new Message(
              world
                  .now()
                  .plusSeconds(world.byChance(0.01) ? world.random.nextInt(MAX_DELAY_SECONDS) : 0),
              text));
    }

    boolean isDue(Deque<Message> queue) {
      return !queue.isEmpty() && !queue.peek().due().isAfter(world.now());
    }

    boolean deliver() {
      boolean moved = false;
      while (listener != null && isDue(down)) {
        listener.received(down.remove().text());
        machine.runQueuedTasks();
        moved = true;
      }
      while (isDue(up)) {
        hear(up.remove().text());
        moved = true;
      }
      world.runQueuedTasks();
      return moved;
    }

    private void hear(String text) {
      AgentMessage message = parse(text);
      switch (message) {
        case AgentMessage.Hello first -> hello = first;
        case AgentMessage.Report latest -> report = latest.report();
        case AgentMessage.Heartbeat _ ->
            post(down, Json.write(new CollectorMessage.Alive(world.collectorTime())));
        case AgentMessage.Numbered _ when world.byChance(0.1) ->
            world.fleet.hear(machine.name, this, message);
        default -> {}
      }
      world.fleet.hear(machine.name, this, message);
      // Otherwise an order would be judged by a report that came after it was decided.
      world.runQueuedTasks();
    }

    @Override
    public void send(CollectorMessage message) {
      String text = Json.write(message);
      post(down, text);
      if (message instanceof CollectorMessage.Order order) {
        world.referee.ordered(machine.name, order, hello, report);
        if (world.byChance(0.1)) {
          post(down, text);
        }
      }
    }

    @Override
    public void close(String reason) {
      up.clear();
      end(Duration.ZERO);
      notifyAgent(reason);
    }

    @Override
    public String address() {
      return "192.0.2." + machine.name.substring(1);
    }

    @Override
    public SeriesTable readings() {
      return SeriesTable.EMPTY;
    }
  }
}
