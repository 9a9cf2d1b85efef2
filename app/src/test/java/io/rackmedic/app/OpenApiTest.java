package io.rackmedic.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.collector.access.JobKeys;
import io.rackmedic.collector.run.Collector;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.Logging;
import io.rackmedic.simulator.SimulatedFleet;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the OpenAPI document to the routes, their roles and their bodies, on a running collector
 * with three simulated nodes.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OpenApiTest {
  private static final String NODES = "{\"nodes\": \"gpu001\"}";

  private final Schemas schemas = new Schemas();
  private final Map<String, String> tokens = new HashMap<>();
  private final Set<String> called = new HashSet<>();
  private Vertx vertx;
  private Collector collector;
  private SimulatedFleet fleet;
  private JsonNode document;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Logging.quiet();
    recordAJob(folder);
    Path settings =
        Files.writeString(
            folder.resolve("collector.yaml"),
            "alertmanager: {findings: [{alert: Hot}]}\ntreatments: {mostOutShare: 100%}");
    collector =
        new Collector(LocalCollector.config(folder, settings, false), Clock.SYSTEM, _ -> {});
    vertx = Vertx.vertx();
    fleet =
        SimulatedFleet.start(
            vertx,
            List.of(collector.agentAddress()),
            AgentSettings.readJoinToken(folder.resolve("join.token")),
            "gpu",
            3,
            0);
    document =
        YamlFiles.read(
            Files.writeString(
                folder.resolve("openapi.yaml"), send("GET", "/openapi.yaml", "", "").body()));
    tokens.put("admin", Files.readString(folder.resolve("admin.token")).strip());
    for (String role : List.of("viewer", "alerts")) {
      tokens.put(
          role,
          call("POST", "tokens", "{\"name\": \"a\", \"role\": \"" + role + "\"}")
              .path("token")
              .asText());
    }
    await()
        .until(() ->
            collector.fleetView().all().stream()
                    .filter(node -> node.view().health() == Health.HEALTHY)
                    .count()
                == 3);
  }

  /** With no scheduler here, the job is one from an earlier run of the collector. */
  private static void recordAJob(Path folder) throws IOException {
    new Collector(LocalCollector.config(folder, null, false), Clock.SYSTEM, _ -> {}).close();
    Instant now = Clock.SYSTEM.now();
    try (var journal = new SqlJournal(Database.open(folder.resolve(Database.FILE)), now)) {
      journal.saveJobRuns(
          List.of(
              new JobRun(
                  "41", null, "ada", JobRun.State.FAILED, "gpu001", now.minusSeconds(60), now)));
    }
  }

  @AfterAll
  void stop() {
    vertx.close().await();
    collector.close();
  }

  private HttpResponse<String> send(String method, String path, String token, String body)
      throws Exception {
    return Cluster.fetch(method, "http://" + collector.address() + path, token, body);
  }

  /** By {@code METHOD /path/{parameter}}. */
  private Map<String, JsonNode> operations() {
    var all = new TreeMap<String, JsonNode>();
    document
        .path("paths")
        .properties()
        .forEach(path ->
            path.getValue()
                .properties()
                .forEach(method ->
                    all.put(
                        method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey(),
                        method.getValue())));
    return all;
  }

  /**
   * Calls it with its least role. Request and answer must be of the documented types, with no other
   * field.
   */
  private JsonNode call(String method, String path, String body) throws Exception {
    Map.Entry<String, JsonNode> operation =
        operations().entrySet().stream()
            .filter(each ->
                (method + " /api/v1/" + path.replaceFirst("\\?.*", ""))
                    .matches(each.getKey().replaceAll("\\{\\w+}", "[^/]+")))
            .findFirst()
            .orElseThrow();
    called.add(operation.getKey());
    HttpResponse<String> answer =
        send(
            method,
            "/api/v1/" + path,
            tokens.get(operation.getValue().path("x-role").asText()),
            body);
    assertThat(answer.statusCode()).as(path + answer.body()).isEqualTo(200);
    if (!body.isEmpty()) {
      assertIs(operation.getValue().path("requestBody"), body);
    }
    assertIs(operation.getValue().at("/responses/200"), answer.body());
    List<String> documented =
        operation.getValue().path("parameters").findValuesAsText("$ref").stream()
            .map(ref -> document.at(ref.substring(1)).path("name").asText())
            .toList();
    assertThat(Pattern.compile("[?&](\\w+)=").matcher(path).results().map(found -> found.group(1)))
        .isSubsetOf(documented);
    return Json.read(answer.body(), JsonNode.class);
  }

  private void assertIs(JsonNode described, String json) throws MalformedException {
    Class<?> type = schemas.types.get(described.findValue("$ref").asText().replaceFirst(".*/", ""));
    assertThat(Json.readStrictly(json, type)).isInstanceOf(type);
  }

  private Remediation care(String node) {
    return collector.fleetView().find(node).orElseThrow().careOrNone();
  }

  @Test
  void itHasExactlyTheRoutes() {
    assertThat(operations().keySet().stream().map(route -> route.replaceAll("\\{(\\w+)}", ":$1")))
        .containsExactlyInAnyOrderElementsOf(collector.routes());
  }

  @Test
  void itsSchemasAreTheRecords() {
    JsonNode documented = document.at("/components/schemas").deepCopy();
    for (JsonNode schema : documented) {
      Stream.concat(Stream.of(schema), schema.path("properties").valueStream())
          .forEach(part -> ((ObjectNode) part).remove("description"));
    }
    assertThat(documented.fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(schemas.byName.keySet());
    schemas.byName.forEach((name, schema) ->
        assertThat(documented.path(name))
            .as(name)
            .isEqualTo(new ObjectMapper().valueToTree(schema)));
  }

  @Test
  void eachOperationRefusesEveryOtherRoleWithTheOneErrorFormat() throws Exception {
    for (var operation : operations().entrySet()) {
      String[] route = operation.getKey().replaceAll("\\{\\w+}", "x").split(" ", 2);
      for (String role : List.of("nobody", "viewer", "alerts")) {
        if (operation.getValue().has("x-role")
            && !operation.getValue().path("x-role").asText().equals(role)) {
          assertError(
              send(route[0], route[1], tokens.getOrDefault(role, ""), "{}"),
              role.equals("nobody") ? 401 : 403);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GET | /api/v1/nodes?limit=1001 | 400",
        "GET | /api/v1/history?nodes=a%5B | 400",
        "POST | /api/v1/alertmanager | 400",
        "POST | /api/v1/holds | 400",
        "GET | /api/v1/nodes/nobody/measurements | 404",
        "GET | /page/nothing.js | 404",
        "GET | /page/..%2Frun%2Fladders.yaml | 404",
        "GET | /runbooks/Nothing | 404",
        "GET | /nothing | 404",
        "PUT | /api/v1/nodes | 405"
      })
  void mistakesGetTheOneErrorFormat(String method, String path, int status) throws Exception {
    assertError(send(method, path, tokens.get("admin"), ""), status);
  }

  @Test
  void aJobsKeyOpensThatJobAloneUntilItExpiresOrItsTokenIsRevoked() throws Exception {
    String token =
        call("POST", "tokens", "{\"name\": \"c\", \"role\": \"viewer\"}").path("token").asText();
    String path =
        Json.read(send("GET", "/api/v1/job/link?id=41", token, "").body(), JobReport.Link.class)
            .path();
    String key = path.replaceFirst(".*&key=", "");
    assertThat(send("GET", "/api/v1/job?id=41", key, "").statusCode()).isEqualTo(200);
    assertError(send("GET", "/api/v1/job?id=42", key, ""), 403);
    assertError(send("GET", "/api/v1/job/link?id=41", key, ""), 401);
    assertError(send("GET", "/api/v1/job?id=41", key.replace("job1.", "job1.9"), ""), 403);
    var maker = new StoredToken(Role.VIEWER, "c", Secrets.hash(token), Instant.EPOCH);
    Instant now = Clock.SYSTEM.now();
    assertThat(
            send("GET", "/api/v1/job?id=41", JobKeys.create(maker, "41", now.plusSeconds(60)), "")
                .statusCode())
        .isEqualTo(200);
    assertError(send("GET", "/api/v1/job?id=41", JobKeys.create(maker, "41", now), ""), 403);
    call("DELETE", "tokens/viewer/c", "");
    assertError(send("GET", "/api/v1/job?id=41", key, ""), 403);
  }

  private static void assertError(HttpResponse<String> answer, int status)
      throws MalformedException {
    assertThat(answer.statusCode()).as("%s %s", answer.request(), answer.body()).isEqualTo(status);
    assertThat(Json.readStrictly(answer.body(), ApiError.class).error()).isNotBlank();
  }

  @Test
  void everyOperationAnswersAsItIsDescribed() throws Exception {
    testAndMeasure();
    acceptANode();
    maintain();
    treat();
    alert();
    readInPages();
    replay();
    for (String path :
        List.of(
            "nodes/gpu001",
            "nodes/gpu001/explanation",
            "nodes/gpu001/history?limit=2",
            "success-rates",
            "automation",
            "overview?since=other")) {
      call("GET", path, "");
    }
    call("POST", "tokens", "{\"name\": \"b\", \"role\": \"viewer\"}");
    call("DELETE", "tokens/viewer/b", "");
    call("GET", "job?id=41&watch=1s&addresses=true", "");
    call("GET", "job/link?id=41", "");
    vertx.close().await();
    await().until(() -> !collector.fleetView().find("gpu003").orElseThrow().up());
    call("POST", "removals", "{\"nodes\": \"gpu003\"}");
    assertThat(called)
        .containsExactlyInAnyOrderElementsOf(
            operations().keySet().stream().filter(route -> route.contains("/api/")).toList());
  }

  private void testAndMeasure() throws Exception {
    fleet.after(Duration.ZERO, 1, host -> host.tests().throttle("mlx5_5", 0.85));
    await().pollDelay(Duration.ofMillis(200)).until(() -> true);
    String test =
        "tests/"
            + call("POST", "tests", "{\"kind\": \"link\", \"nodes\": \"gpu001\"}")
                .path("id")
                .asText();
    await().until(() -> call("GET", test + "?skip=0", "").has("verdict"));
    call("DELETE", test, "");
    JsonNode measured = call("GET", "nodes/gpu001/measurements", "");
    assertThat(measured.at("/gpus/7/celsius").asInt()).isBetween(60, 70);
    assertThat(measured.at("/ports/5").toString())
        .contains(
            "\"gbps\":340.0,\"rateGbps\":400.0",
            "\"peers\":{\"count\":7,\"low\":340.0,\"median\":384.0,\"high\":384.0}");
  }

  private void acceptANode() throws Exception {
    String path =
        "acceptance-tests/"
            + call(
                    "POST",
                    "tests",
                    "{\"kind\": \"acceptance\", \"nodes\": \"gpu003\", \"duration\": \"5s\"}")
                .path("id")
                .asText();
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> call("GET", path, "").path("summary").has("verdict"));
    assertThat(call("GET", "acceptance-tests", "").at("/acceptances/0/verdict").asText())
        .isEqualTo("passed");
    assertThat(send("GET", "/api/v1/" + path + "/report", tokens.get("viewer"), "").body())
        .contains("1 of 1 node passed");
    called.add("GET /api/v1/acceptance-tests/{id}/report");
  }

  private void maintain() throws Exception {
    String rollout =
        "rollouts/"
            + call("POST", "rollouts", "{\"nodes\": \"gpu003\", \"script\": \"absent\"}")
                .at("/summary/id")
                .asText();
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> call("GET", rollout, "").at("/summary/state").asText().equals("halted"));
    call("POST", rollout, "{\"verb\": \"cancel\"}");
    await().until(() -> call("GET", "rollouts", "").at("/rollouts/0").has("endedAt"));
    assertThat(call("GET", rollout, "").at("/members/0/detail").asText())
        .contains("has no /etc/rackmedic/scripts/absent");
    assertError(
        send("POST", "/api/v1/" + rollout, tokens.get("admin"), "{\"verb\": \"resume\"}"), 409);
    call("POST", "drains", "{\"nodes\": \"gpu003\", \"reason\": \"a look\"}");
    call("POST", "tickets", "{\"node\": \"gpu003\", \"number\": \"T-1\", \"devices\": [\"2\"]}");
    assertThat(call("GET", "rmas", "").at("/waiting/0/parts/0/device").asText())
        .isEqualTo("0000:38:00.0");
    assertThat(call("GET", "nodes/gpu003/rma?device=mlx5_0", "").at("/parts/0/kind").asText())
        .isEqualTo("adapter");
    assertThat(call("GET", "nodes/gpu003/rma/bundle", "").path("zip").asText()).startsWith("UEsD");
    call("POST", "returns", "{\"nodes\": \"gpu003\", \"untested\": true}");
    assertThat(call("GET", "history?since=1h&until=0&kind=ticket", "").path("history")).hasSize(3);
    assertThat(call("GET", "report?since=1d&until=0", "").path("nodes").asInt()).isEqualTo(3);
    assertThat(call("POST", "reloads", "").has("mistake")).isTrue();
    call("GET", "settings", "");
    call("POST", "notices/tests", "");
  }

  private void treat() throws Exception {
    call("POST", "repairs", "{\"nodes\": \"gpu001\", \"action\": \"save-capture\"}");
    await().until(() -> care("gpu001").treatment() == null);
    assertThat(call("GET", "nodes/gpu001/capture", "").path("zip").asText()).startsWith("UEsD");
    call("POST", "automation", "{\"stopped\": true}");
    Xid.logOn(fleet, 119, "job", 1, 2);
    await().until(() -> care("gpu001").treatment() != null && care("gpu002").treatment() != null);
    assertError(
        send(
            "POST",
            "/api/v1/approvals",
            tokens.get("admin"),
            "{\"node\": \"gpu[001-002]\", \"plan\": \"1\"}"),
        400);
    assertThat(call("POST", "approvals", "{\"node\": \"gpu[001-002]\"}").findValues("approved"))
        .hasSize(2);
    call("POST", "rejections", "{\"nodes\": \"gpu[001-002]\"}");
    call("POST", "holds", "{\"nodes\": \"gpu001\", \"reason\": \"work\", \"duration\": \"1h\"}");
    refuseWhatNamesAnotherState();
    JsonNode held = call("GET", "nodes/gpu001", "");
    String release =
        Json.write(
            new Requests.Release(
                "gpu001", held.at("/holds/0/id").asText(), null, held.path("stateId").asText()));
    assertThat(call("POST", "releases", release).at("/ended/gpu001/0/reason").asText())
        .isEqualTo("work");
    call("POST", "releases", NODES);
    call("POST", "acceptances", NODES);
    fleet.after(
        Duration.ZERO, 2, host -> host.kernel().startProcess(7, "job", 1000, "/dev/nvidia0"));
    await().pollDelay(Duration.ofMillis(200)).until(() -> true);
    call("POST", "repairs", "{\"nodes\": \"gpu002\", \"action\": \"reset-gpu\"}");
    call("POST", "acknowledgements", "{\"nodes\": \"gpu002\", \"reason\": \"RMA\"}");
    call("POST", "returns", "{\"nodes\": \"gpu002\", \"untested\": true}");
  }

  private void refuseWhatNamesAnotherState() throws Exception {
    String admin = tokens.get("admin");
    String body =
        "{\"node\": \"%s\", \"nodes\": \"%1$s\", \"reason\": \"x\", \"action\": \"reboot\","
            + " \"stateId\": \"0\"}";
    for (String route :
        List.of(
            "approvals",
            "rejections",
            "releases",
            "acceptances",
            "acknowledgements",
            "repairs",
            "returns")) {
      assertError(send("POST", "/api/v1/" + route, admin, body.formatted("gpu001")), 409);
      assertError(send("POST", "/api/v1/" + route, admin, body.formatted("gpu[001-002]")), 400);
    }
    String resume = "{\"stopped\": false, \"since\": \"2026-01-01T00:00:00Z\"}";
    assertError(send("POST", "/api/v1/automation", admin, resume), 409);
    assertError(
        send("POST", "/api/v1/releases", admin, "{\"nodes\": \"gpu001\", \"hold\": \"0\"}"), 409);
  }

  private void alert() throws Exception {
    String alerts =
        Stream.of(
                "firing Hot gpu003",
                "resolved Hot gpu002",
                "firing Cold gpu003",
                "firing Hot gpu999")
            .map(Texts::words)
            .map(alert ->
                "{\"status\": \"%s\", \"labels\": {\"alertname\": \"%s\", \"node\": \"%s\"}, \"startsAt\": \"2026-01-01T02:00:00.418+02:00\", \"endsAt\": \"0001-01-01T00:00:00Z\"}"
                    .formatted(alert.toArray()))
            .collect(joining(","));
    assertThat(call("POST", "alertmanager", "{\"version\": \"4\", \"alerts\": [" + alerts + "]}"))
        .hasToString("{\"firing\":1,\"resolved\":1,\"unmapped\":1,\"unknownNode\":1}");
    assertThat(send("GET", "/metrics", "", "").body())
        .contains(
            "rackmedic_outside_alerts_total{outcome=\"unknown-node\"} 1.0",
            "rackmedic_finding{node=\"gpu003\",kind=\"outside-alert\",device=\"Hot\"");
  }

  private void replay() throws Exception {
    JsonNode same = call("POST", "replays", "{\"since\": \"1h\"}");
    assertThat(same.path("differences")).isEmpty();
    assertThat(same.path("agreed")).isNotEmpty();
    String settings = "{\"values\": {\"topology.slurm\": \"topology.conf\"}}";
    HttpResponse<String> refused =
        send(
            "POST",
            "/api/v1/replays",
            tokens.get("admin"),
            "{\"since\": \"1h\", \"with\": " + settings + "}");
    assertError(refused, 400);
    assertThat(refused.body())
        .as("a request names no file of the collector's")
        .contains("not among the files that were given");
  }

  private void readInPages() throws Exception {
    for (String list : List.of("nodes", "facts", "tokens")) {
      JsonNode first = call("GET", list + "?limit=2", "");
      JsonNode rest = call("GET", list + "?after=" + first.path("next").asText(), "");
      assertThat(first.elements().next()).hasSize(2);
      assertThat(first.elements().next().size() + rest.elements().next().size())
          .isEqualTo(call("GET", list, "").elements().next().size());
      assertThat(rest.has("next")).isFalse();
    }
    call("GET", "incidents?limit=1", "");
    JsonNode newest = call("GET", "history?nodes=gpu002,gpu003&limit=1", "");
    assertThat(
            call("GET", "history?nodes=gpu002,gpu003&before=" + newest.path("next"), "")
                .path("history")
                .findValuesAsText("node"))
        .containsOnly("gpu002", "gpu003");
    assertThat(call("GET", "repairs?nodes=gpu001", "").path("repairs")).hasSize(1);
    assertThat(call("GET", "repairs?nodes=gpu003", "").path("repairs").findValuesAsText("node"))
        .containsExactly("gpu003");
  }
}
