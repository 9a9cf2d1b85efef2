package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.command.AgentCommand;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.collector.store.Database;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Protocol;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocketConnectOptions;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tokens, enrolment and hostile peers, against a real collector. */
class AccessIT extends ClusterTestBase {
  private static final String HELLO =
      Json.write(new AgentMessage.Hello(1, "test", "boot", "spool", List.of(), false));
  private static final String REPORT = Json.write(new AgentMessage.Report(1, NodeReport.EMPTY));

  private final Vertx vertx = AgentCommand.smallVertx();
  // Vert.x closes a client that nothing refers to.
  private final List<Transport> transports = new ArrayList<>();

  @AfterEach
  void closeVertx() {
    vertx.close().await();
  }

  /** A bare connection to the agents' port. */
  private static final class Peer implements Transport.Listener {
    final CompletableFuture<String> first = new CompletableFuture<>();
    final CompletableFuture<String> closed = new CompletableFuture<>();
    Transport.Connection connection;

    @Override
    public void opened() {
      first.complete("opened");
    }

    @Override
    public void received(String message) {}

    @Override
    public void closed(String reason) {
      first.complete(reason);
      closed.complete(reason);
    }

    Peer says(String... messages) {
      assertThat(first.join()).isEqualTo("opened");
      Stream.of(messages).forEach(connection::send);
      return this;
    }

    String reasonClosed() throws Exception {
      return closed.get(30, TimeUnit.SECONDS);
    }
  }

  private JoinToken joinToken() {
    return AgentSettings.readJoinToken(cluster.data().resolve("join.token"));
  }

  private Peer connect(String node, String credential, JoinToken token) throws Exception {
    var peer = new Peer();
    transports.add(
        new WebSocketTransport(
            WebSocketTransport.client(vertx, token, 1),
            Address.parse(cluster.agentAddress()),
            node,
            credential,
            token,
            false));
    peer.connection = transports.getLast().connect(peer);
    peer.first.get(30, TimeUnit.SECONDS);
    return peer;
  }

  @Tag("full")
  @Test
  void anAgentThatFloodsIsSlowedDownAndOthersAreStillHeard() throws Exception {
    Program collector = cluster.startCollector("");
    String credential = Secrets.generate();
    Peer loud = connect("loud", credential, joinToken()).says(HELLO, REPORT);
    assertThat(IntStream.range(0, 200).anyMatch(_ -> isRefusedAsTooMuch(credential))).isTrue();
    loud.says("{\"type\":\"heartbeat\",\"uptimeMillis\":1}");
    collector.awaitOutput("loud sends more than a node may");
    connect("quiet", Secrets.generate(), joinToken()).says(HELLO, REPORT);
    cluster.awaitMetrics(
        "rackmedic_node_up{node=\"quiet\"} 1", "rackmedic_node_up{node=\"loud\"} 1");
  }

  @Test
  @Tag("full")
  void aPingIsNoWayAroundTheLimits() throws Exception {
    Program collector = cluster.startCollector("");
    var client = WebSocketTransport.client(vertx, joinToken(), 1);
    client
        .sockets()
        .connect(
            new WebSocketConnectOptions()
                .setHost("127.0.0.1")
                .setPort(Address.parse(cluster.agentAddress()).port())
                .setSsl(true)
                .setURI(Protocol.PATH)
                .addHeader("Authorization", "Bearer " + Secrets.generate())
                .addHeader(Protocol.NODE_HEADER, "pinger")
                .addHeader(Protocol.JOIN_HEADER, joinToken().secret()))
        .await()
        .writePing(Buffer.buffer("x"))
        .await();
    collector.awaitOutput("Closing the connection of pinger: agents send heartbeats");
    client.sockets().close();
  }

  private boolean isRefusedAsTooMuch(String credential) {
    try {
      return connect("loud", credential, joinToken()).first.join().contains("sent too much");
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aBadMessageClosesThatConnectionOnly() throws Exception {
    cluster.startCollector("");
    Peer good =
        connect("good", Secrets.generate(), joinToken())
            .says(HELLO, REPORT, "{\"type\":\"from-the-future\"}");
    String credential = Secrets.generate();

    assertThat(connect("bad", credential, joinToken()).says("{\"type\":").reasonClosed())
        .startsWith("malformed message");
    assertThat(connect("bad", credential, joinToken()).says(REPORT).reasonClosed())
        .contains("must be a hello");
    assertThat(
            connect("bad", credential, joinToken())
                .says(HELLO, "{\"type\":\"report\",\"uptimeMillis\":1}")
                .reasonClosed())
        .contains("'report' is missing");
    assertThat(
            connect("bad", credential, joinToken())
                .says(HELLO, "{\"type\":\"readings\",\"ids\":[7],\"values\":[1]}")
                .reasonClosed())
        .contains("never declared");
    assertThat(
            connect("bad", credential, joinToken()).says(HELLO, "[".repeat(100_000)).reasonClosed())
        .startsWith("malformed message");
    connect("bad", credential, joinToken())
        .says(HELLO, " ".repeat(Protocol.MAX_MESSAGE_BYTES) + REPORT)
        .reasonClosed();
    assertThat(
            connect(
                    "stranger",
                    Secrets.generate(),
                    new JoinToken(Secrets.generate(), joinToken().authorityPin()))
                .reasonClosed())
        .contains("neither its credential nor its join token");

    cluster.awaitMetrics(
        "rackmedic_agent_rejections_total{reason=\"malformed\"} 6.0",
        "rackmedic_node_up{node=\"good\"} 1",
        "rackmedic_node_up{node=\"bad\"} 0");
    assertThat(good.closed).isNotDone();
    assertThat(cluster.metrics()).doesNotContain("stranger");
  }

  @Test
  void anAgentBelievesOnlyTheCollectorThatItsTokenPins() throws Exception {
    cluster.startCollector("");
    assertThat(
            connect(
                    "gpu01",
                    Secrets.generate(),
                    new JoinToken(joinToken().secret(), Secrets.generate()))
                .reasonClosed())
        .contains("not the collector that issued this join token");
    assertThat(cluster.get("nodes", NodeView.Page.class).nodes()).isEmpty();
  }

  @Test
  void aCredentialSpeaksForItsOwnNodeOnly() throws Exception {
    cluster.startCollector("");
    String credential = Secrets.generate();
    var noJoinToken = new JoinToken(Secrets.generate(), joinToken().authorityPin());
    Peer first = connect("gpu01", credential, joinToken()).says(HELLO, REPORT);
    cluster.awaitUp("gpu01");

    assertThat(connect("gpu02", credential, noJoinToken).reasonClosed()).contains("refused");
    assertThat(connect("gpu02", credential, joinToken()).reasonClosed())
        .contains("belongs to another name");
    assertThat(connect("gpu01", Secrets.generate(), joinToken()).reasonClosed())
        .contains("token revoke node gpu01");
    assertThat(cluster.request("GET", "/api/v1/nodes", credential, "").statusCode()).isEqualTo(401);

    cluster.client("token", "revoke", "node", "gpu01").succeeded();
    assertThat(first.reasonClosed()).contains("revoked");
    assertThat(connect("gpu01", credential, noJoinToken).reasonClosed()).contains("refused");
    connect("gpu01", Secrets.generate(), joinToken()).says(HELLO, REPORT);
    cluster.awaitUp("gpu01");
  }

  @Tag("full")
  @Test
  void aDisklessNodeReclaimsItsNameOnceTheOldConnectionIsDeadAndKeepsItsHold() throws Exception {
    cluster.startCollector("diskless: gpu[01-04]\nsilence: 3s");
    String old = Secrets.generate();
    Peer first = connect("gpu01", old, joinToken()).says(HELLO, REPORT);
    long beating =
        vertx.setPeriodic(
            500, _ -> first.connection.send("{\"type\":\"heartbeat\",\"uptimeMillis\":2}"));
    cluster.awaitUp("gpu01");
    cluster.client("hold", "gpu01", "--reason", "kept").succeeded();
    await()
        .pollDelay(Duration.ofSeconds(3))
        .untilAsserted(() ->
            assertThat(connect("gpu01", Secrets.generate(), joinToken()).reasonClosed())
                .contains("may still be alive"));

    vertx.cancelTimer(beating);
    assertThat(first.reasonClosed()).contains("nothing was heard");
    cluster.awaitMetrics("rackmedic_node_up{node=\"gpu01\"} 0");
    connect("gpu01", Secrets.generate(), joinToken()).says(HELLO, REPORT);

    cluster.awaitMetrics(
        "rackmedic_node_up{node=\"gpu01\"} 1", "rackmedic_node_held{node=\"gpu01\"} 1");
    assertThat(cluster.history("gpu01"))
        .extracting(HistoryEntry::type)
        .containsExactly("enrolled", "held", "enrolled");
    assertThat(
            connect("gpu01", old, new JoinToken(Secrets.generate(), joinToken().authorityPin()))
                .reasonClosed())
        .contains("refused");
  }

  @Tag("full")
  @Test
  void anAgentThatAsksForANewCredentialTooSoonGetsItLater() throws Exception {
    HostTree tree = tree("gpu01", 1, 1);
    cluster.startCollector("diskless: gpu01\nsilence: 3s");
    assertThat(connect("gpu01", Secrets.generate(), joinToken()).says(HELLO).reasonClosed())
        .contains("nothing was heard");
    connect("gpu01", Secrets.generate(), joinToken()).says().connection.close();

    cluster.startAgent("gpu01", tree, Map.of()).awaitOutput("new credential only just now");
    cluster.awaitUp("gpu01");
  }

  @Tag("full")
  @Test
  void aFullCollectorRefusesANewNodeClearlyUntilThereIsRoom() throws Exception {
    cluster.startCollector("").kill();
    try (var store = Database.open(cluster.data().resolve(Database.FILE)).getConnection();
        var fill = store.createStatement()) {
      // With the two first tokens, there is room for one node.
      fill.executeUpdate(
          """
          WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 99997)
          INSERT INTO tokens (role, name, hash, created_at) SELECT 'node', 'n' || n, n, 0 FROM numbers
          """);
    }
    cluster.startCollector("");
    cluster.startAgent("last", tree("last", 1, 1), Map.of());
    cluster.awaitUp("last");

    cluster
        .startAgent("extra", tree("extra", 1, 1), Map.of())
        .awaitOutput("this collector has its limit of 100000 nodes and tokens");
    cluster.client("token", "revoke", "node", "n1").succeeded();
    cluster.awaitUp("extra");
  }

  @Test
  void theApiNeedsATokenWithTheRightRoleAndNoSecretIsStored() throws Exception {
    Program collector = cluster.startCollector("protectMetrics: true");
    String admin = cluster.adminToken();
    String viewer =
        cluster.client("token", "create", "viewer", "grafana").succeeded().out().strip();

    for (String token : List.of("", Secrets.generate(), joinToken().secret(), joinToken().text())) {
      for (String path :
          List.of(
              "/api/v1/nodes",
              "/api/v1/repairs",
              "/api/v1//nodes",
              "/healthz/../api/v1/nodes",
              "/metrics")) {
        assertThat(cluster.request("GET", path, token, "").statusCode()).as(path).isEqualTo(401);
      }
    }
    assertThat(cluster.request("GET", "/readyz", "", "").statusCode()).isEqualTo(200);
    assertThat(cluster.request("GET", "/api/v1/nodes", viewer, "").statusCode()).isEqualTo(200);
    assertThat(cluster.request("POST", "/api/v1/holds", viewer, "{}").statusCode()).isEqualTo(403);
    assertThat(cluster.request("GET", "/api/v1/tokens", viewer, "").statusCode()).isEqualTo(403);
    assertThat(cluster.request("POST", "/api/v1/holds", admin, "{").body())
        .startsWith("{\"error\":\"The request's body is not valid");
    assertThat(cluster.request("GET", "/api/v1/nodes/nobody", admin, "").body())
        .isEqualTo("{\"error\":\"No node is called 'nobody'.\"}\n");
    assertThat(cluster.request("GET", "/api/v1/repairs?limit=0", admin, "").statusCode())
        .isEqualTo(400);
    assertThat(cluster.request("GET", "/api/v1/nothing", admin, "").body())
        .startsWith("{\"error\":");
    assertThat(cluster.client("token", "revoke", "admin", "initial").err())
        .contains("last admin token");

    for (String file : List.of("join.token", "admin.token", "authority.pem", "rackmedic.db")) {
      assertThat(
              PosixFilePermissions.toString(
                  Files.getPosixFilePermissions(cluster.data().resolve(file))))
          .isEqualTo("rw-------");
    }
    String stored =
        Files.readString(cluster.data().resolve("rackmedic.db"), ISO_8859_1)
            + Files.readString(cluster.data().resolve("rackmedic.db-wal"), ISO_8859_1);
    assertThat(stored).contains(Secrets.hash(viewer));
    assertThat(stored + collector.err()).doesNotContain(admin, viewer, joinToken().secret());

    cluster.client("token", "revoke", "viewer", "grafana").succeeded();
    assertThat(cluster.request("GET", "/api/v1/nodes", viewer, "").statusCode()).isEqualTo(401);
  }

  @Test
  void aNodesOwnJoinTokenTakesOnlyItsNameAndNoOtherTokenCan() throws Exception {
    cluster.startCollector("{diskless: 'gpu[01-04]', joinable: 'gpu[01-04]'}");
    JoinToken own = JoinToken.parse(cluster.createToken("gpu01", Role.NODE_JOIN)).orElseThrow();

    assertThat(connect("gpu01", Secrets.generate(), joinToken()).reasonClosed())
        .contains("a join token of its own");
    assertThat(connect("gpu02", Secrets.generate(), own).reasonClosed()).contains("gpu01's alone");
    assertThat(connect("gpu05", Secrets.generate(), joinToken()).reasonClosed())
        .contains("not under 'joinable'");
    assertThat(cluster.request("GET", "/api/v1/nodes", own.secret(), "").statusCode())
        .isEqualTo(401);
    connect("gpu01", Secrets.generate(), own).says(HELLO, REPORT);
    cluster.awaitUp("gpu01");

    assertThat(cluster.client("token", "create", "node-join", "gpu[05-06]").succeeded().out())
        .matches("gpu05 join1\\S+\ngpu06 join1\\S+\n");
    assertThat(cluster.get("history", HistoryEntry.Page.class).history())
        .extracting(HistoryEntry::summary)
        .contains("the node-join token 'gpu01', by initial");
  }

  @Test
  @Tag("full")
  void idleConnectionsCannotLockTheHttpPort() throws Exception {
    cluster.startCollector("");
    var idle = new ArrayList<Socket>();
    try {
      for (int count = 0; count < 1100; count++) {
        idle.add(
            new Socket(InetAddress.getLoopbackAddress(), Address.parse(cluster.address()).port()));
      }
      idle.getFirst().setSoTimeout(20_000);

      assertThat(idle.getFirst().getInputStream().read()).as("the oldest is closed").isEqualTo(-1);
      assertThat(cluster.request("GET", "/healthz", "", "").statusCode()).isEqualTo(200);
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }

  @Test
  @Tag("full")
  void onlySoManyNotificationsAreTakenInAtOnce() throws Exception {
    cluster.startCollector("");
    String token = cluster.createToken(Role.ALERTS);
    String empty = "{\"version\": \"4\"}";
    var stalled = new ArrayList<Socket>();
    for (int count = 0; count < 16; count++) {
      stalled.add(
          new Socket(InetAddress.getLoopbackAddress(), Address.parse(cluster.address()).port()));
      stalled
          .getLast()
          .getOutputStream()
          .write(
              ("POST /api/v1/alertmanager HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer "
                      + token
                      + "\r\nContent-Length: 99\r\n\r\n{")
                  .getBytes(UTF_8));
    }

    await()
        .until(() ->
            cluster.request("POST", "/api/v1/alertmanager", token, empty).statusCode() == 503);
    for (Socket socket : stalled) {
      socket.close();
    }
    await()
        .until(() ->
            cluster.request("POST", "/api/v1/alertmanager", token, empty).statusCode() == 200);
  }
}
