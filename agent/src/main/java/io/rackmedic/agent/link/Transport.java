package io.rackmedic.agent.link;

/** Opens connections to the collector. */
public interface Transport {
  /** Starts one attempt. It ends, sooner or later, in exactly one call of {@code closed}. */
  Connection connect(Listener listener);

  /** One attempt, and then its connection. Neither sending nor closing blocks. */
  interface Connection {
    void send(String message);

    void close();

    /** The leader has welcomed it. This alone may wait for the agent's own data folder. */
    default void welcomed() {}
  }

  /** Hears of one connection, on any thread, in order. */
  interface Listener {
    void opened();

    void received(String message);

    void closed(String reason);

    /** In place of {@code closed}, when the collector knows neither credential nor join token. */
    default void unrecognised(String reason) {
      closed(reason);
    }
  }
}
