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
 *
 * <p>A connection whose peer does not read closes only at the port's write timeout. As many again
 * may wait for that, and beyond them a new connection is refused.
 */
public final class ConnectionLimit {
  private final int most;
  private final int mostFromOneHost;
  private final LinkedHashMap<HttpConnection, String> hosts = new LinkedHashMap<>();
  private final Map<String, LinkedHashSet<HttpConnection>> byHost = new HashMap<>();
  private final Map<String, Integer> closingByHost = new HashMap<>();
  private int closing;

  public ConnectionLimit(int most, int mostFromOneHost) {
    this.most = most;
    this.mostFromOneHost = mostFromOneHost;
  }

  public void admit(HttpConnection connection) {
    connection.exceptionHandler(_ -> connection.close());
    String host =
        Optional.ofNullable(connection.remoteAddress()).map(SocketAddress::hostAddress).orElse("");
    if (closing >= most || closingByHost.getOrDefault(host, 0) >= mostFromOneHost) {
      connection.close();
      return;
    }
    connection.closeHandler(_ -> release(connection));
    LinkedHashSet<HttpConnection> neighbours =
        byHost.computeIfAbsent(host, _ -> new LinkedHashSet<>());
    neighbours.add(connection);
    hosts.put(connection, host);
    if (neighbours.size() > mostFromOneHost) {
      evict(neighbours.getFirst(), host);
    } else if (hosts.size() > most) {
      evict(hosts.firstEntry().getKey(), hosts.firstEntry().getValue());
    }
  }

  private void evict(HttpConnection connection, String host) {
    release(connection);
    closing++;
    closingByHost.merge(host, 1, Integer::sum);
    connection
        .close()
        .onComplete(_ -> {
          closing--;
          closingByHost.computeIfPresent(host, (_, count) -> count == 1 ? null : count - 1);
        });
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
