package io.rackmedic.collector.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.clock.ManualClock;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.fleet.Watchdog;
import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.testing.TestRules;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentConnectionsTest {
  private static final int MOST_WAITING = 500;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Vertx vertx = Vertx.vertx();
  private final Context loop = vertx.getOrCreateContext();
  private final SerialWorker fleetThread = new SerialWorker("fleet");
  private final CompletableFuture<Void> otherWork = new CompletableFuture<>();
  private SqlJournal journal;
  private AgentConnections reception;
  private String joinSecret;
  private final ManualClock clock = new ManualClock(Instant.EPOCH);

  @BeforeEach
  void open(@TempDir Path folder) {
    journal = new SqlJournal(Database.open(folder.resolve(Database.FILE)), Clock.SYSTEM.now());
    var tokens = new Tokens(journal, Clock.SYSTEM, Secrets.hash("authority"));
    joinSecret = JoinToken.parse(tokens.create(Role.JOIN, "shared").token()).orElseThrow().secret();
    var rules =
        new FleetConfig(
            new Policy(Site.DEFAULT, Limits.DEFAULT, HealingConfig.DEFAULT),
            TestRules.DEFAULT,
            Incidents.Rules.DEFAULT);
    var fleet = new Fleet(rules, journal, null, Clock.SYSTEM, fleetThread, PATIENCE, _ -> {});
    var names = new Enrolment.Names(Set.of("diskless"), null);
    var enrolment = new Enrolment(tokens, fleet, names, clock, PATIENCE);
    reception = new AgentConnections(enrolment, fleet, fleetThread, new Meters(), PATIENCE, clock);
  }

  @AfterEach
  void close() {
    otherWork.complete(null);
    fleetThread.close();
    vertx.close().await();
    journal.close();
  }

  @Test
  void aFloodOfEnrolmentsLeavesRoomForOperatorsAndEnrolledNodes() throws Exception {
    Enrolment.Claim enrolled = claim("enrolled");
    assertThat(judge(enrolled).await(1, MINUTES)).isEmpty();

    fleetThread.execute(otherWork::join);
    Enrolment.Claim flooder = claim("flooder");
    var flood = IntStream.range(0, 4 * MOST_WAITING).mapToObj(_ -> judge(flooder)).toList();
    assertThat(judge(enrolled).await(1, MINUTES)).isEmpty();
    Future<String> operator = onLoop(() -> fleetThread.ask(() -> "heard"));
    otherWork.complete(null);

    assertThat(operator.await(1, MINUTES)).isEqualTo("heard");
    Future.all(flood).await(1, MINUTES);
    List<Integer> statuses =
        flood.stream()
            .map(answer -> answer.result().map(Enrolment.Rejection::status).orElse(101))
            .toList();
    assertThat(statuses.subList(0, MOST_WAITING)).containsOnly(101);
    assertThat(statuses.subList(MOST_WAITING, statuses.size())).containsOnly(503);
    assertThat(judge(claim("later")).await(1, MINUTES)).isEmpty();
  }

  @Test
  void aNodeThatConnectsOverAndOverMustWait() throws Exception {
    Enrolment.Claim restless = claim("restless");
    for (int connection = 0; connection < 98; connection++) {
      assertThat(status(restless)).isEqualTo(101);
    }
    assertThat(status(restless)).isEqualTo(429);
    assertThat(status(claim("calm"))).isEqualTo(101);
    clock.advance(Duration.ofSeconds(8));
    assertThat(status(restless)).isEqualTo(101);
  }

  @Test
  void aNewCredentialEachTimeDoesNotEscapeTheLimit() throws Exception {
    clock.advance(PATIENCE);
    assertThat(status(claim("diskless"))).isEqualTo(101);
    Enrolment.Claim rebooted = claim("diskless");
    assertThat(status(rebooted)).isEqualTo(101);
    assertThat(status(claim("diskless"))).isEqualTo(429);
    assertThat(status(rebooted)).isEqualTo(101);
    clock.advance(Duration.ofSeconds(10));
    assertThat(status(claim("diskless"))).isEqualTo(101);
  }

  @Test
  void whileTheFleetsThreadHangsNobodyIsLetIn() throws Exception {
    Enrolment.Claim enrolled = claim("enrolled");
    assertThat(status(enrolled)).isEqualTo(101);
    var tasksDone = new AtomicLong();
    FleetView fleetView = reception.fleet.view();
    var watchdog = new Watchdog(tasksDone::get, fleetView);
    IntStream.range(0, 29).forEach(_ -> watchdog.look());
    assertThat(fleetView.areFindingsStale()).isFalse();

    watchdog.look();
    assertThat(fleetView.areFindingsStale()).isTrue();
    assertThat(fleetView.canWrite()).isFalse();
    assertThat(status(enrolled)).isEqualTo(503);

    tasksDone.incrementAndGet();
    watchdog.look();
    assertThat(fleetView.areFindingsStale()).isFalse();
    assertThat(status(enrolled)).isEqualTo(101);
  }

  @Test
  void anAgentThatNeverReadsIsClosedAllTheSame() throws Exception {

    var large = new CollectorMessage.Cancel("x".repeat(60_000));
    KeyManagerFactory identity =
        Authority.of(Authority.create(clock.now())).issueServerIdentity(clock.now());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
    HttpServer server =
        vertx
            .createHttpServer(AgentPort.options(identity, Duration.ofSeconds(1)))
            .webSocketHandler(socket -> {
              AgentConnection connection = reception.take(vertx, socket, claim("deaf"));
              vertx.setPeriodic(1, _ -> connection.send(large));
            })
            .listen(0, "127.0.0.1")
            .await();
    try (Socket deaf =
        tls.getSocketFactory()
            .createSocket(InetAddress.getLoopbackAddress(), server.actualPort())) {
      deaf.getOutputStream()
          .write(
              """
              GET / HTTP/1.1\r
              Host: a\r
              Upgrade: websocket\r
              Connection: Upgrade\r
              Sec-WebSocket-Version: 13\r
              Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
              \r
              """
                  .getBytes(UTF_8));
      // It goes on sending empty pongs, and a write fails only once the collector has let go.
      assertThatThrownBy(
              () -> {
                for (long left = PATIENCE.toMillis(); left > 0; left -= 200) {
                  Thread.sleep(200);
                  deaf.getOutputStream().write(new byte[] {(byte) 0x8a, (byte) 0x80, 0, 0, 0, 0});
                }
              })
          .isInstanceOf(IOException.class);
      assertThat(reception.connected()).isZero();
    }
  }

  private int status(Enrolment.Claim claim) throws Exception {
    return judge(claim).await(1, MINUTES).map(Enrolment.Rejection::status).orElse(101);
  }

  private Enrolment.Claim claim(String node) {
    return new Enrolment.Claim(node, Secrets.generate(), joinSecret);
  }

  private Future<Optional<Enrolment.Rejection>> judge(Enrolment.Claim claim) {
    return onLoop(() -> reception.judge(claim));
  }

  /** Returns once the call has been made. */
  private <T> Future<T> onLoop(Supplier<Future<T>> call) {
    return CompletableFuture.supplyAsync(call, task -> loop.runOnContext(_ -> task.run())).join();
  }
}
