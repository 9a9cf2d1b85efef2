package io.rackmedic.collector.link;

import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.SocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;

/**
 * Bounds the connections that anyone may open, and so the files that they hold. The oldest gives
 * way, so idle ones cannot lock a port. It belongs to that port's event loop.
 */
public final class ConnectionLimit {
  private final int most;
  private final int mostFromOneHost;
  private final LinkedHashMap<HttpConnection, String> hosts = new LinkedHashMap<>();
  private final Map<String, LinkedHashSet<HttpConnection>> byHost = new HashMap<>();

  public ConnectionLimit(int most, int mostFromOneHost) {
    this.most = most;
    this.mostFromOneHost = mostFromOneHost;
  }

  public void admit(HttpConnection connection) {
    connection.exceptionHandler(_ -> connection.close());
    connection.closeHandler(_ -> release(connection));
    String host =
        Optional.ofNullable(connection.remoteAddress()).map(SocketAddress::hostAddress).orElse("");
    LinkedHashSet<HttpConnection> neighbours =
        byHost.computeIfAbsent(host, _ -> new LinkedHashSet<>());
    neighbours.add(connection);
    hosts.put(connection, host);
    if (neighbours.size() > mostFromOneHost || hosts.size() > most) {
      HttpConnection oldest =
          neighbours.size() > mostFromOneHost
              ? neighbours.getFirst()
              : hosts.sequencedKeySet().getFirst();
      release(oldest);
      Hangup.atOnce(oldest);
    }
  }

  /** It has gone, or has shown who it is. */
  void release(HttpConnection connection) {
    String host = hosts.remove(connection);
    if (host != null) {
      byHost.computeIfPresent(
          host,
          (_, neighbours) ->
              neighbours.remove(connection) && neighbours.isEmpty() ? null : neighbours);
    }
  }
}
