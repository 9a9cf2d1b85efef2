package io.rackmedic.benchmarks.trace;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;

/** An agent's connection to the collector. It carries real JSON, and loses and delays nothing. */
final class DirectLink implements Transport.Connection, AgentChannel {
  private static final String READINGS = "{\"type\":\"readings\"";

  private final TraceRun run;
  private final TraceNode node;
  private final Transport.Listener agent;
  private boolean open = true;

  DirectLink(TraceRun run, TraceNode node, Transport.Listener agent) {
    this.run = run;
    this.node = node;
    this.agent = agent;
    agent.opened();
  }

  @Override
  public void send(String text) {
    // The policy never sees readings.
    if (open && !text.startsWith(READINGS)) {
      AgentMessage message = parse(text);
      run.execute(() -> run.fleet.hear(node.name, this, message));
      if (message instanceof AgentMessage.Heartbeat) {
        send(new CollectorMessage.Alive(run.now()));
      }
    }
  }

  private static AgentMessage parse(String text) {
    try {
      return Json.read(text, AgentMessage.class);
    } catch (MalformedException e) {
      throw new AssertionError(text, e);
    }
  }

  @Override
  public void send(CollectorMessage message) {
    if (message instanceof CollectorMessage.Order) {
      node.wake();
    }
    run.execute(() -> {
      if (open) {
        agent.received(Json.write(message));
      }
    });
  }

  @Override
  public void close() {
    open = false;
    run.execute(() -> run.fleet.closed(node.name, this));
  }

  @Override
  public void close(String reason) {
    close();
    agent.closed(reason);
  }

  @Override
  public String address() {
    return "192.0.2.1";
  }

  @Override
  public SeriesTable readings() {
    return SeriesTable.EMPTY;
  }
}
