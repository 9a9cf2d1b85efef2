package io.rackmedic.app;

import static io.rackmedic.app.RedfishStandIn.BOARD;
import static io.rackmedic.app.RedfishStandIn.HOST;
import static io.rackmedic.app.RedfishStandIn.RESET;
import static io.rackmedic.app.RedfishStandIn.SYSTEMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.bmc.Bmc;
import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.bmc.PowerJob;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.MachineIdentity;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Redfish client, and Debian's redfishtool as a second opinion, against the stand-in. */
class RedfishPowerIT {
  @TempDir private static Path folder;
  private static Vertx vertx;

  private RedfishStandIn service;

  @BeforeAll
  static void makeCertificates() throws Exception {
    Prerequisites.programs("openssl");
    Program.run(
            folder,
            "sh",
            "-ec",
            """
            cd "$0"
            new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }
            new -subj /CN=site -keyout ca.key -out ca.crt
            new -subj /CN=other -keyout other.key -out other.crt
            new -subj /CN=bmc -CA ca.crt -CAkey ca.key -keyout bmc.key -out bmc.crt \\
              -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
            """,
            folder)
        .succeeded();
    Files.writeString(folder.resolve("password"), RedfishStandIn.PASSWORD);
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void stopVertx() {
    if (vertx != null) {
      vertx.close().await();
    }
  }

  @BeforeEach
  void start() {
    service = standIn();
  }

  @AfterEach
  void stop() {
    service.close();
  }

  private static RedfishStandIn standIn() {
    return new RedfishStandIn(vertx, folder.resolve("bmc.crt"), folder.resolve("bmc.key"));
  }

  private BmcLogin login(String host, String certificates, boolean pinned) {
    var https = new BmcLogin.Https(folder.resolve(certificates), pinned);
    return new BmcLogin(host, service.port(), "ops", folder.resolve("password"), https);
  }

  private Bmc bmc() {
    return login("127.0.0.1", "ca.crt", false).open();
  }

  /** The real job, whose waits pass ten times as fast. */
  private BmcAnswer run(BmcRequest.Kind kind, String uuid) throws Exception {
    var waited = new AtomicReference<>(Duration.ZERO);
    var fast =
        new Clock() {
          @Override
          public Instant now() {
            return Clock.SYSTEM.now();
          }

          @Override
          public Duration monotonic() {
            return waited.get();
          }
        };
    PowerControl.Timer timer =
        (delay, work) -> {
          waited.updateAndGet(delay::plus);
          CompletableFuture.delayedExecutor(delay.toMillis() / 10, TimeUnit.MILLISECONDS)
              .execute(work);
        };
    var control = new PowerControl(_ -> bmc(), () -> PowerControl.Standing.LEADS, timer, timer);
    var identity = new MachineIdentity(MachineIdentity.hashOf(uuid), null);
    var answer = new CompletableFuture<BmcAnswer>();
    new PowerJob("gpu1", new BmcRequest("1", kind, identity), control, fast)
        .start(answer::complete);
    return answer.get(1, TimeUnit.MINUTES);
  }

  @Test
  void theHostIsCycledAndNotTheGpuBoard() throws Exception {
    BmcAnswer answer = run(BmcRequest.Kind.CYCLE, RedfishStandIn.UUID);

    assertThat(answer.status()).as("%s", answer).isEqualTo(BmcAnswer.Status.CYCLED);
    assertThat(service.resets).containsExactly("ForceOff", "On");
    assertThat(service.requests.stream().filter(line -> line.startsWith("POST")).distinct())
        .containsExactly("POST " + HOST + RESET);
  }

  @Test
  void anotherMachineIsNotSwitched() throws Exception {
    BmcAnswer answer = run(BmcRequest.Kind.CYCLE, "4c4c4544-0042-3510-8052-b4c04f564433");

    assertThat(answer.status()).isEqualTo(BmcAnswer.Status.REFUSED);
    assertThat(service.requests).noneMatch(line -> line.startsWith("POST"));
  }

  @Test
  void whatCouldNotBeSwitchedOnIsNotSwitchedOff() throws Exception {
    service.resetTypes = List.of("ForceOff", "ForceRestart");

    assertThat(run(BmcRequest.Kind.CYCLE, RedfishStandIn.UUID).detail()).contains("no way");
    assertThat(service.resets).isEmpty();
  }

  @Test
  void aGpuBoardThatCannotBeReadIsNotInTheWay() throws Exception {
    service.instead.put(BOARD, response -> RedfishStandIn.refuse(response, 500, "InternalError"));

    assertThat(run(BmcRequest.Kind.CHECK, RedfishStandIn.UUID).status())
        .isEqualTo(BmcAnswer.Status.CONFIRMED);
  }

  @Test
  void aPinnedCertificateNeedsNeitherAnAuthorityNorTheName() throws Exception {
    assertThat(login("localhost", "bmc.crt", true).open().systems()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1, other.crt, false", "localhost, ca.crt, false", "127.0.0.1, ca.crt, true"})
  void aServerThatIsNotTrustedGetsNoPassword(String host, String certificates, boolean pinned) {
    assertThatThrownBy(login(host, certificates, pinned).open()::systems)
        .isInstanceOf(IOException.class);
    assertThat(service.requests).isEmpty();
  }

  @Test
  void nothingIsSentToAnotherServer() throws Exception {
    try (RedfishStandIn other = standIn()) {
      String there = "https://127.0.0.1:" + other.port();
      service.target = there + HOST + RESET;
      assertThat(run(BmcRequest.Kind.CYCLE, RedfishStandIn.UUID).status())
          .isEqualTo(BmcAnswer.Status.REFUSED);

      service.instead.put(SYSTEMS, redirectTo(there + SYSTEMS));
      assertThatThrownBy(bmc()::systems).hasMessageContaining("not on this BMC");
      assertThat(other.requests).isEmpty();
    }
  }

  @Test
  void aReadFollowsARedirectWithinTheBmcAndAResetDoesNot() throws Exception {
    service.instead.put(SYSTEMS, redirectTo(SYSTEMS + "/"));
    service.instead.put(HOST + RESET, redirectTo(HOST + RESET + "/"));
    Bmc.ManagedSystem host = bmc().systems().getLast();

    assertThatThrownBy(() -> bmc().switchPower(host, false)).hasMessageContaining("HTTP 308");
    assertThat(service.resets).isEmpty();
  }

  private static Consumer<HttpServerResponse> redirectTo(String location) {
    return response -> response.setStatusCode(308).putHeader("Location", location).end();
  }

  @Test
  void aRefusalIsToldWithoutThePassword() throws Exception {
    Bmc.ManagedSystem host = bmc().systems().getLast();
    assertThatThrownBy(() -> bmc().switchPower(host, true))
        .hasMessageContaining("409: NoOperation");

    service.instead.put(
        SYSTEMS,
        response -> RedfishStandIn.refuse(response, 403, RedfishStandIn.PASSWORD + " is old"));
    assertThatThrownBy(bmc()::systems).hasMessageEndingWith("HTTP 403: *** is old");
  }

  @Test
  void anAnswerIsBounded() {
    service.instead.put(SYSTEMS, response -> response.end("[" + "0,".repeat(1 << 20) + "0]"));
    assertThatThrownBy(bmc()::systems).hasMessageContaining("exceeds");
  }

  @Tag("full")
  @Test
  void anAnswerThatNeverEndsMeetsADeadline() {
    service.instead.put(SYSTEMS, response -> response.setChunked(true).write("{"));
    assertThatThrownBy(bmc()::systems).hasMessageContaining("did not answer within 20s");
  }

  @Test
  void theStandInSatisfiesRedfishtool() throws Exception {
    Prerequisites.programs("redfishtool");
    String match = "UUID:" + RedfishStandIn.UUID;
    redfishtool(RedfishStandIn.PASSWORD, "-M", match, "reset", "ForceOff").succeeded();
    Bmc.ManagedSystem host = bmc().systems().getLast();
    await().until(() -> bmc().power(host) == Bmc.Power.OFF);

    assertThat(redfishtool(RedfishStandIn.PASSWORD, "-I", "System_0").succeeded().out())
        .contains("\"PowerState\": \"Off\"");
    assertThat(redfishtool("wrong", "-I", "System_0", "reset", "On").exitCode()).isNotZero();
    assertThat(service.resets).containsExactly("ForceOff");
  }

  private Program redfishtool(String password, String... arguments) throws Exception {
    Stream<String> common =
        Stream.of(
            "redfishtool",
            "-r",
            "127.0.0.1:" + service.port(),
            "-S",
            "Always",
            "-u",
            "ops",
            "-p",
            password,
            "Systems");
    return Program.start(
            folder, Map.of("no_proxy", "*"), Stream.concat(common, Stream.of(arguments)).toArray())
        .finish(Cluster.TIMEOUT);
  }

  @Test
  void anAddressThatIsNoHostIsTheReasonGiven() {
    assertThatThrownBy(login("127.0.0.256", "ca.crt", false).open()::systems)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("neither a host name nor an IP address");
  }
}
