package io.rackmedic.agent.nccl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.job.NcclStatus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real socket stands in for NCCL's, and never ends its answer. */
class RasPortTest {
  private static final String ANSWER =
"""
Job summary
#0-0 (aa) INCOMPLETE
  Rank 3 -- GPU 1 managed by process 9 on node 192.0.2.2
""";

  private final SimulatedHost node = SimulatedHost.of("node", 2, 0);
  private final AtomicInteger connections = new AtomicInteger();
  private ServerSocket listener;
  private Host host;

  @BeforeEach
  void listen(@TempDir Path tree) throws IOException {
    Files.createDirectory(tree.resolve("proc"));
    listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
    Thread.ofVirtual().start(this::serve);
    host = new Host(node.files(), Host.at(tree).control(), node.gpus());
    node.gpus().startJob(0, 41, "7");
    node.gpus().startJob(1, 42, "8");
    for (int pid = 41; pid <= 42; pid++) {
      node.files()
          .put(
              "/proc/" + pid + "/environ",
              "A=b\0NCCL_RAS_ADDR=localhost:" + listener.getLocalPort() + "\0");
      node.files()
          .put(
              "/proc/" + pid + "/net/tcp",
              "   0: 0100007F:%04X 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 555 1"
                  .formatted(listener.getLocalPort()));
    }
    node.files().putLink("/proc/41/fd/9", "socket:[555]");
  }

  private void serve() {
    try (Socket socket = listener.accept()) {
      connections.incrementAndGet();
      if (new String(socket.getInputStream().readNBytes(15), UTF_8).equals("VERBOSE STATUS\n")) {
        while (true) {
          socket.getOutputStream().write(ANSWER.repeat(100).getBytes(UTF_8));
        }
      }
    } catch (IOException e) {
      // The agent has read enough, or the test is over.
    }
  }

  @AfterEach
  void close() throws IOException {
    listener.close();
  }

  @Test
  void theJobsOwnPortIsAskedAndOnlySoMuchIsRead() {
    assertThat(RasPort.ask(host, "7").stragglers())
        .extracting(NcclStatus.Rank::rank)
        .containsOnly(3);
  }

  @Test
  void aJobCannotAimTheAgentAtAnothersPort() {
    assertThat(RasPort.ask(host, "8").problem()).contains("none of the job's processes listens");
    assertThat(RasPort.ask(host, "9").problem()).contains("no process on a GPU");
    node.files().putLink("/proc/41/ns/net", "net:[4026532000]");
    assertThat(RasPort.ask(host, "7").problem()).contains("a network of its own");
    assertThat(connections).hasValue(0);
  }
}
