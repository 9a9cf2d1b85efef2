package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** One question to a port of this machine, whose listener may be anyone's. */
final class Loopback {
  private Loopback() {}

  /** The deadline is for all of it, so that a listener cannot hold us with a byte now and then. */
  static String ask(boolean ipv6, int port, String request, Duration deadline, int maxBytes)
      throws IOException {
    long end = System.nanoTime() + deadline.toNanos();
    try (var socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(
          new InetSocketAddress(InetAddress.ofLiteral(ipv6 ? "::1" : "127.0.0.1"), port),
          millisUntil(end));
      socket.getOutputStream().write(request.getBytes(UTF_8));
      var answer = new ByteArrayOutputStream();
      byte[] piece = new byte[8192];
      for (int count = 0;
          count >= 0 && answer.size() < maxBytes;
          count = socket.getInputStream().read(piece)) {
        answer.write(piece, 0, count);
        socket.setSoTimeout(millisUntil(end));
      }
      return answer.toString(UTF_8);
    } catch (SocketTimeoutException e) {
      throw new IOException(
          "it did not finish its answer within " + deadline.toSeconds() + " s", null);
    }
  }

  private static int millisUntil(long end) throws SocketTimeoutException {
    long left = Duration.ofNanos(end - System.nanoTime()).toMillis();
    if (left <= 0) {
      throw new SocketTimeoutException();
    }
    return Math.toIntExact(left);
  }
}
