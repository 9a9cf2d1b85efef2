package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.rackmedic.simulator.SimulatedFleet;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** A real collector and real agents on loopback, each in a process of its own. */
public final class Cluster implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(40);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path folder;
  private final List<Program> programs = new ArrayList<>();
  private Vertx vertx;
  private String address = "127.0.0.1:0";
  private String agentAddress = "127.0.0.1:0";
  private Path tokens;
  private List<?> collectorCommand = List.of(Program.RACKMEDIC);
  private List<?> agentCommand = collectorCommand;

  public Cluster(Path folder) {
    this.folder = folder;
    this.tokens = data();
  }

  /** Another collector's, with a folder and ports of its own and this one's tokens. */
  public Cluster beside(String name) throws IOException {
    var other = new Cluster(Files.createDirectories(folder.resolve(name)));
    other.tokens = tokens;
    return other;
  }

  /** In place of the checkout's own launcher. */
  void use(List<?> forCollector, List<?> forAgent) {
    collectorCommand = forCollector;
    agentCommand = forAgent;
  }

  public Path token(Role role) {
    return tokens.resolve(role.word() + ".token");
  }

  /** Starts the collector, on the same ports as before if it has run before. */
  public Program startCollector(String settings, Object... wrapper) throws IOException {
    Program collector =
        start(
            Map.of(),
            Stream.concat(
                    Stream.concat(Stream.of(wrapper), collectorCommand.stream()),
                    Stream.of(
                        "collector",
                        "--config",
                        Files.writeString(folder.resolve("collector.yaml"), settings),
                        "--data",
                        data(),
                        "--listen",
                        address,
                        "--agent-listen",
                        agentAddress))
                .toArray());
    Matcher serving =
        collector.awaitOutput("Serving https?://(\\S+)/metrics and agents on ([^;]+);");
    address = serving.group(1);
    agentAddress = serving.group(2);
    return collector;
  }

  public Program startAgent(String node, HostTree tree, Map<String, String> environment)
      throws IOException {
    return startAgent(node, tree, environment, agentAddress);
  }

  public Program startAgent(
      String node, HostTree tree, Map<String, String> environment, String collectors)
      throws IOException {
    return start(
        environment,
        Stream.concat(
                agentCommand.stream(),
                Stream.of(
                    "agent",
                    "--collector",
                    collectors,
                    "--token-file",
                    token(Role.JOIN),
                    "--node",
                    node,
                    "--root",
                    tree.root()))
            .toArray());
  }

  public Program start(Map<String, String> environment, Object... command) throws IOException {
    programs.add(Program.start(folder, environment, command));
    return programs.getLast();
  }

  public Program startSimulator(int nodes) throws IOException {
    return start(
        Map.of(),
        Program.RACKMEDIC,
        "simulate",
        "--collector",
        agentAddress,
        "--token-file",
        token(Role.JOIN),
        "--nodes",
        nodes);
  }

  /** Simulated nodes gpu001 and up, in this process so that the test can break them. */
  public SimulatedFleet simulate(int nodes) {
    vertx = Vertx.vertx();
    return SimulatedFleet.start(
        vertx,
        List.of(Address.parse(agentAddress)),
        AgentSettings.readJoinToken(token(Role.JOIN)),
        "gpu",
        nodes,
        0);
  }

  public static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  void awaitHealthy(int nodes) {
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() ->
            assertThat(get("overview", Overview.class).nodes())
                .filteredOn(Tile::simulated)
                .hasSize(nodes)
                .allMatch(node -> node.health() == Health.HEALTHY));
  }

  void awaitGuard(String node, String guard) {
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() ->
            assertThat(node(node).careOrNone())
                .matches(
                    care -> care.waitsFor() != null && care.waitsFor().guard().equals(guard),
                    "waits for " + guard));
  }

  public void post(String path, String body) throws Exception {
    HttpResponse<String> answer = request("POST", "/api/v1/" + path, adminToken(), body);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
  }

  String createToken(Role role) throws Exception {
    return createToken(role.word(), role);
  }

  String createToken(String name, Role role) throws Exception {
    return Json.read(
            request(
                    "POST",
                    "/api/v1/tokens",
                    adminToken(),
                    Json.write(new Requests.NewToken(name, role)))
                .body(),
            TokenView.class)
        .token();
  }

  public Path data() {
    return folder.resolve("collector");
  }

  public String address() {
    return address;
  }

  public String agentAddress() {
    return agentAddress;
  }

  public String adminToken() throws IOException {
    return Files.readString(token(Role.ADMIN)).strip();
  }

  /** Runs a client command as the admin. */
  public Program client(Object... arguments) throws Exception {
    return Program.rackmedic(folder, withCollector(Stream.of(arguments)));
  }

  Program startClient(Object... arguments) throws IOException {
    return start(
        Map.of(), withCollector(Stream.concat(Stream.of(Program.RACKMEDIC), Stream.of(arguments))));
  }

  private Object[] withCollector(Stream<Object> arguments) {
    return Stream.concat(arguments, Stream.of("--url", address, "--token-file", token(Role.ADMIN)))
        .toArray();
  }

  public static HttpResponse<String> fetch(String method, String url, String token, String body)
      throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(TIMEOUT)
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return HTTP.send(
        (token.isEmpty() ? request : request.header("Authorization", "Bearer " + token)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  public HttpResponse<String> request(String method, String path, String token, String body)
      throws Exception {
    return fetch(method, "http://" + address + path, token, body);
  }

  public <T> T get(String path, Class<T> type) throws Exception {
    return Json.read(request("GET", "/api/v1/" + path, adminToken(), "").body(), type);
  }

  NodeView node(String name) throws Exception {
    return get("nodes/" + name, NodeView.class);
  }

  /** Oldest first. */
  public List<HistoryEntry> history(String node) throws Exception {
    return get("nodes/" + node + "/history?limit=1000", HistoryEntry.Page.class)
        .history()
        .reversed();
  }

  /** Oldest first. */
  public List<Repair> repairs() throws Exception {
    return get("repairs", Repair.Page.class).repairs().reversed();
  }

  public String metrics() throws Exception {
    return request("GET", "/metrics", "", "").body();
  }

  void awaitMetrics(String... lines) {
    awaitMetrics(TIMEOUT, lines);
  }

  void awaitMetrics(Duration deadline, String... lines) {
    await()
        .atMost(deadline)
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(() -> assertThat(metrics().lines()).contains(lines));
  }

  public void awaitUp(String node) {
    awaitMetrics("rackmedic_node_up{node=\"" + node + "\"} 1");
  }

  void awaitOutcomes(Outcome... outcomes) {
    await()
        .atMost(TIMEOUT)
        .untilAsserted(
            () -> assertThat(repairs()).extracting(Repair::outcome).containsExactly(outcomes));
  }

  @Override
  public void close() throws IOException {
    if (vertx != null) {
      vertx.close().await();
    }
    programs.forEach(Program::close);
    for (Program program : programs) {
      assertThat(program.err()).as("no process prints a stack trace").doesNotContain("\tat ");
    }
  }
}
