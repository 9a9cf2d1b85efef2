package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes a dormant node's connection to the whole agent that takes its place, unnoticed by the
 * collector. All of it runs on one thread.
 */
final class HandoverTransport implements Transport {
  private final Transport transport;
  private final Runnable wake;
  private final Set<Object> unanswered;
  private @Nullable Relay relay;
  private boolean awake;

  /** An attempt is in the set until the collector has answered it. */
  HandoverTransport(Transport transport, Runnable wake, Set<Object> unanswered) {
    this.unanswered = unanswered;
    this.transport = transport;
    this.wake = wake;
  }

  boolean isInUse() {
    return relay != null && !relay.over;
  }

  /** The next to connect is the whole agent. */
  void handOver() {
    awake = true;
  }

  @Override
  public Connection connect(Listener listener) {
    Relay open = relay;
    relay = null;
    if (awake && open != null && !open.over) {
      return open.passTo(listener);
    }
    if (awake) {
      return transport.connect(listener);
    }
    relay = new Relay(listener);
    return relay.endOf(listener);
  }

  @Override
  public String toString() {
    return transport.toString();
  }

  private final class Relay implements Listener {
    private final Connection connection;
    private Listener holder;
    private @Nullable String welcome;
    private boolean opened;
    private boolean greeted;
    private boolean skipNext;
    private boolean over;

    Relay(Listener first) {
      holder = first;
      unanswered.add(this);
      connection = transport.connect(this);
    }

    Connection passTo(Listener next) {
      holder = next;
      skipNext = greeted;
      if (opened) {
        next.opened();
      }
      Optional.ofNullable(welcome).ifPresent(next::received);
      return endOf(next);
    }

    Connection endOf(Listener owner) {
      return new Connection() {
        @Override
        public void send(String message) {
          if (owner.equals(holder)) {
            if (!skipNext) {
              connection.send(message);
            }
            skipNext = false;
            greeted = true;
          }
        }

        @Override
        public void close() {
          if (owner.equals(holder)) {
            over = true;
            connection.close();
          }
        }
      };
    }

    @Override
    public void opened() {
      opened = true;
      holder.opened();
    }

    @Override
    public void received(String text) {
      unanswered.remove(this);
      if (!awake && !over) {
        CollectorMessage message = decoded(text);
        if (DormantNode.needsFullAgent(message)) {
          wake.run();
        }
        welcome = message instanceof CollectorMessage.Welcome ? text : welcome;
      }
      holder.received(text);
    }

    private static CollectorMessage decoded(String text) {
      try {
        return CollectorMessage.decode(text);
      } catch (MalformedException e) {
        return new CollectorMessage.Unknown();
      }
    }

    @Override
    public void closed(String reason) {
      unanswered.remove(this);
      over = true;
      holder.closed(reason);
    }
  }
}
