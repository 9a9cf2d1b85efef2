package io.rackmedic.collector.link;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.rackmedic.core.text.Texts;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.internal.http.WebSocketInternal;
import io.vertx.core.net.impl.ConnectionBase;

/**
 * Ends a connection whether or not its peer reads. Each of Vert.x's own ways first waits until all
 * has been written.
 */
public final class Hangup {
  private static final short POLICY_VIOLATION = 1008;
  private static final int FAREWELL_MILLIS = 2000;

  private Hangup() {}

  public static void atOnce(HttpConnection connection) {
    reset(((ConnectionBase) connection).channelHandlerContext());
  }

  /** An agent that reads is told why. */
  static void afterSaying(String reason, ServerWebSocket socket, Vertx vertx) {
    // A close frame holds 123 bytes of text.
    socket.close(POLICY_VIOLATION, Texts.clip(reason.replaceAll("[^ -~]", "?"), 120));
    soon(socket, vertx);
  }

  static void quietly(ServerWebSocket socket, Vertx vertx) {
    socket.close();
    soon(socket, vertx);
  }

  private static void soon(ServerWebSocket socket, Vertx vertx) {
    vertx.setTimer(
        FAREWELL_MILLIS, _ -> reset(((WebSocketInternal) socket).channelHandlerContext()));
  }

  /** With no lingering, the kernel too lets go of what is unsent. */
  private static void reset(ChannelHandlerContext context) {
    if (context.channel().isOpen()) {
      context.channel().config().setOption(ChannelOption.SO_LINGER, 0);
      var _ = context.close();
    }
  }
}
