package io.rackmedic.agent.link;

/** Opens connections to the collector. */
public interface Transport {
  /** Starts one attempt. It ends, sooner or later, in exactly one call of {@code closed}. */
  Connection connect(Listener listener);

  /** One attempt, and then its connection. Neither method blocks. */
  interface Connection {
    void send(String message);

    void close();
  }

  /** Hears of one connection, on any thread, in order. */
  interface Listener {
    void opened();

    void received(String message);

    void closed(String reason);
  }
}
