package io.rackmedic.app;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries TCP to a port on loopback and counts the bytes. Once it is cut nothing gets through, and
 * neither end is told.
 */
public final class TcpProxy implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean cut;

  public TcpProxy(int farPort) throws IOException {
    Thread.startVirtualThread(() -> {
      while (!server.isClosed()) {
        try {
          Socket near = server.accept();
          sockets.add(near);
          var far = new Socket(InetAddress.getLoopbackAddress(), farPort);
          sockets.add(far);
          Thread.startVirtualThread(() -> carry(near, far));
          Thread.startVirtualThread(() -> carry(far, near));
        } catch (IOException e) {
          // The proxy has been closed, or nothing listens on the far port.
        }
      }
    });
  }

  private void carry(Socket from, Socket to) {
    byte[] buffer = new byte[16_384];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count = 0; count >= 0; ) {
        to.getOutputStream().write(buffer, 0, count);
        bytes.addAndGet(count);
        count = from.getInputStream().read(buffer);
        while (cut) {
          Thread.sleep(20);
        }
      }
    } catch (IOException | InterruptedException e) {
      // One end has gone, and so the other is closed.
    }
  }

  public int port() {
    return server.getLocalPort();
  }

  public long bytes() {
    return bytes.get();
  }

  public void cut() {
    cut = true;
  }

  void mend() {
    cut = false;
  }

  @Override
  public void close() throws IOException {
    mend();
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
