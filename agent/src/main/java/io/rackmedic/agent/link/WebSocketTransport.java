package io.rackmedic.agent.link;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.ssl.NotSslRecordException;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Protocol;
import io.vertx.core.Vertx;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.TrustOptions;
import java.sql.Connection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A WebSocket over TLS, with the node's credential in the upgrade request.
 *
 * @param oneOfSeveral whether it should wait at a standby
 */
public record WebSocketTransport(
    Client client,
    Address collector,
    String node,
    String credential,
    JoinToken joinToken,
    boolean oneOfSeveral)
    implements Transport {
  private static final int DEADLINE_MILLIS = 30_000;
  private static final int MAX_WITH_JDK_TLS = 100;
  private static final int MAX_QUEUED_BYTES = 4 * Protocol.MAX_MESSAGE_BYTES;

  /** Holds on to Vert.x too, which shuts itself down once nothing refers to it. */
  public record Client(Vertx vertx, WebSocketClient sockets) {}

  public static List<Transport> toEach(
      Client client,
      List<Address> collectors,
      String node,
      String credential,
      JoinToken joinToken) {
    return collectors.stream()
        .<Transport>map(collector ->
            new WebSocketTransport(
                client, collector, node, credential, joinToken, collectors.size() > 1))
        .toList();
  }

  /** A client that believes only the token's collector. Simulated nodes share one. */
  public static Client client(Vertx vertx, JoinToken token, int connections) {
    return client(vertx, CollectorTrustManager.pinnedBy(token), connections);
  }

  public static Client client(Vertx vertx, CollectorTrustManager trust, int connections) {
    // With the JDK's TLS, one thread could not shake hands for a whole simulated fleet.
    boolean nativeTls = connections > MAX_WITH_JDK_TLS && OpenSSLEngineOptions.isAvailable();
    return new Client(
        vertx,
        vertx.createWebSocketClient(
            new WebSocketClientOptions()
                .setSslEngineOptions(
                    nativeTls ? new OpenSSLEngineOptions() : new JdkSSLEngineOptions())
                .setSsl(true)
                .setTrustOptions(TrustOptions.wrap(trust))
                .setVerifyHost(trust.checksHostName())
                .setConnectTimeout(DEADLINE_MILLIS)
                .setSslHandshakeTimeout(DEADLINE_MILLIS)
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS)
                .setClosingTimeout(1)
                .setMaxMessageSize(Protocol.MAX_MESSAGE_BYTES)
                // One that is closing may overlap with its successor.
                .setMaxConnections(2 * connections + 2)));
  }

  @Override
  public Connection connect(Listener listener) {
    var options =
        new WebSocketConnectOptions()
            .setHost(collector.host())
            .setPort(collector.port())
            .setURI(Protocol.PATH)
            .setSsl(true)
            .setTimeout(DEADLINE_MILLIS)
            .setAllowOriginHeader(false)
            .addHeader("Authorization", "Bearer " + credential)
            .addHeader(Protocol.NODE_HEADER, node)
            .addHeader(Protocol.JOIN_HEADER, joinToken.secret());
    if (oneOfSeveral) {
      options.addHeader(Protocol.WAIT_HEADER, "true");
    }
    var attempt = new Attempt(listener);
    client
        .sockets()
        .connect(options)
        .onSuccess(attempt::adopt)
        .onFailure(error -> {
          if (error instanceof UpgradeRejectedException rejected && rejected.getStatus() == 401) {
            listener.unrecognised(explain(error));
          } else {
            listener.closed(explain(error));
          }
        });
    return attempt;
  }

  private static String explain(Throwable error) {
    if (error instanceof UpgradeRejectedException rejected) {
      return "the collector refused this node: "
          + (rejected.getBody() == null || rejected.getBody().length() == 0
              ? "status " + rejected.getStatus()
              : Texts.clip(rejected.getBody().toString().strip(), 400));
    }
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
            .anyMatch(NotSslRecordException.class::isInstance)
        ? "that port does not speak TLS; use the collector's --agent-listen port"
        : Texts.clip(Texts.reason(error), 300);
  }

  @Override
  public String toString() {
    return collector.toString();
  }

  private static final class Attempt implements Connection {
    private final Listener listener;
    private volatile @Nullable WebSocket socket;
    private volatile boolean abandoned;

    Attempt(Listener listener) {
      this.listener = listener;
    }

    void adopt(WebSocket opened) {
      opened.setWriteQueueMaxSize(MAX_QUEUED_BYTES);
      opened.textMessageHandler(listener::received);
      opened.exceptionHandler(_ -> opened.close());
      opened.closeHandler(_ ->
          listener.closed(requireNonNullElse(opened.closeReason(), "the connection was closed")));
      socket = opened;
      if (abandoned) {
        opened.close();
      } else {
        listener.opened();
      }
    }

    @Override
    public void send(String message) {
      WebSocket open = socket;
      try {
        if (open != null && open.writeQueueFull()) {
          // Nothing is lost: events wait in the spool, and the rest is sent afresh.
          open.close();
        } else if (open != null) {
          open.writeTextMessage(message);
        }
      } catch (IllegalStateException e) {
        // It has just closed, and the listener is about to hear so.
      }
    }

    @Override
    public void close() {
      abandoned = true;
      WebSocket open = socket;
      if (open != null) {
        open.close();
      }
    }
  }
}
