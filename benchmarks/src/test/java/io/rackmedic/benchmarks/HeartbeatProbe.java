package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.command.AgentCommand;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.app.Cluster;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Protocol;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Vertx;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** One more node, which times the collector's answers to its heartbeats. */
final class HeartbeatProbe implements AutoCloseable {
  private static final Duration BETWEEN = Duration.ofMillis(200);

  private final Cluster cluster;
  private final Vertx vertx = AgentCommand.smallVertx();
  private final BlockingQueue<String> answers = new ArrayBlockingQueue<>(100);
  private final Transport transport;
  private final Transport.Connection connection;

  HeartbeatProbe(Cluster cluster) throws InterruptedException {
    this.cluster = cluster;
    JoinToken token = AgentSettings.readJoinToken(cluster.token(Role.JOIN));
    WebSocketTransport.Client client = WebSocketTransport.client(vertx, token, 1);
    transport =
        new WebSocketTransport(
            client,
            Address.parse(cluster.agentAddress()),
            "probe",
            Secrets.generate(),
            token,
            false);
    connection =
        transport.connect(
            new Transport.Listener() {
              @Override
              public void opened() {
                answers.add("opened");
              }

              @Override
              public void received(String message) {
                answers.add(message);
              }

              @Override
              public void closed(String reason) {}
            });
    expect("opened");
    connection.send(
        Json.write(
            new AgentMessage.Hello(Protocol.VERSION, "probe", "boot", "spool", List.of(), false)));
    expect("welcome");
  }

  private void expect(String word) throws InterruptedException {
    assertThat(answers.poll(30, TimeUnit.SECONDS)).contains(word);
  }

  /** The milliseconds that each answer took, at five heartbeats a second. */
  List<Double> beatFor(Duration time) throws InterruptedException {
    var millis = new ArrayList<Double>();
    long start = System.nanoTime();
    while (System.nanoTime() - start < time.toNanos()) {
      long sentAt = System.nanoTime();
      connection.send(Json.write(new AgentMessage.Heartbeat(1)));
      expect("alive");
      millis.add((System.nanoTime() - sentAt) / 1e6);
      Thread.sleep(BETWEEN);
    }
    return millis;
  }

  @Override
  public void close() {
    try {
      vertx.close().await();
    } finally {
      // Vert.x closes a client that nothing refers to.
      Reference.reachabilityFence(transport);
    }
    await()
        .untilAsserted(() -> assertThat(cluster.get("nodes/probe", NodeView.class).up()).isFalse());
  }
}
