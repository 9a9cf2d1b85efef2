package io.rackmedic.collector.fleet;

import io.rackmedic.core.wire.CollectorMessage;

/** One agent's connection, as the fleet uses it. No method blocks, and any thread may call them. */
public interface AgentChannel {
  void send(CollectorMessage message);

  void close(String reason);

  /** The IP address that the connection comes from. */
  String address();

  /** The readings that came on this connection. They go with it. */
  SeriesTable readings();
}
