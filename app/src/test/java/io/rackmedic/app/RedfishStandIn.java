package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * A stand-in for a GPU server's Redfish service, on loopback. It lists the GPU board first, has no
 * {@code PowerCycle}, and shows a change of power only later. It refuses a missing login, a body
 * that is not JSON, an unknown type of reset, and a change to the state that it is in.
 */
final class RedfishStandIn implements AutoCloseable {
  static final String UUID = "38947555-7742-3448-3784-823347823834";
  static final String PASSWORD = "pw-9Zt52-secret";
  static final String SYSTEMS = "/redfish/v1/Systems";
  static final String HOST = SYSTEMS + "/System_0";
  static final String BOARD = SYSTEMS + "/HGX_Baseboard_0";
  static final String RESET = "/Actions/ComputerSystem.Reset";

  private static final Duration LAG = Duration.ofMillis(700);

  /** Each request's method and path, and the type of each reset that was taken. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  final List<String> resets = new CopyOnWriteArrayList<>();

  /** Answers in place of the usual ones, by path. */
  final Map<String, Consumer<HttpServerResponse>> instead = new ConcurrentHashMap<>();

  volatile String target = HOST + RESET;
  volatile List<String> resetTypes = List.of("On", "ForceOff", "GracefulShutdown", "ForceRestart");
  private volatile String power = "On";

  private final Vertx vertx;
  private final HttpServer server;

  RedfishStandIn(Vertx vertx, Path certificate, Path key) {
    this.vertx = vertx;
    var identity = new PemKeyCertOptions().setCertPath("" + certificate).setKeyPath("" + key);
    server =
        vertx
            .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(identity))
            .requestHandler(request -> request.body().onSuccess(body -> answer(request, body)))
            .listen(0, "127.0.0.1")
            .await();
  }

  int port() {
    return server.actualPort();
  }

  private void answer(HttpServerRequest request, Buffer body) {
    String path = request.path().replaceFirst("/$", "");
    HttpServerResponse response = request.response();
    requests.add(request.method() + " " + path);
    String login = Base64.getEncoder().encodeToString(("ops:" + PASSWORD).getBytes(UTF_8));
    boolean open = path.equals("/redfish") || path.equals("/redfish/v1");
    if (!open && !("Basic " + login).equals(request.getHeader("Authorization"))) {
      refuse(response.putHeader("WWW-Authenticate", "Basic"), 401, "NoValidSession");
    } else if (instead.containsKey(request.path())) {
      instead.get(request.path()).accept(response);
    } else if (path.equals(HOST + RESET) && request.method().equals(HttpMethod.POST)) {
      reset(request, body);
    } else if (path.endsWith(RESET) || !request.method().equals(HttpMethod.GET)) {
      refuse(response, 405, "ActionNotSupported");
    } else {
      resource(path)
          .ifPresentOrElse(
              found -> send(response, found), () -> refuse(response, 404, "ResourceMissingAtURI"));
    }
  }

  private Optional<Map<String, Object>> resource(String path) {
    return Optional.ofNullable(
        switch (path) {
          case "/redfish" -> Map.of("v1", "/redfish/v1/");
          case "/redfish/v1" ->
              Map.of("@odata.id", path, "RedfishVersion", "1.9.0", "Systems", link(SYSTEMS));
          case SYSTEMS ->
              Map.of(
                  "@odata.id",
                  path,
                  "Name",
                  "Computer System Collection",
                  "Members@odata.count",
                  2,
                  "Members",
                  List.of(link(BOARD), link(HOST)));
          case HOST -> system(HOST, UUID, "437XR1138R2", power, target);
          case BOARD ->
              system(BOARD, "9a1c52d0-11aa-4e0b-8c3d-5f6e7a8b9c0d", "1652923", "On", BOARD + RESET);
          default -> null;
        });
  }

  private static Map<String, Object> link(String path) {
    return Map.of("@odata.id", path);
  }

  private Map<String, Object> system(
      String path, String uuid, String serial, String state, String resetAt) {
    var reset = Map.of("target", resetAt, "ResetType@Redfish.AllowableValues", resetTypes);
    return Map.of(
        "@odata.id", path,
        "@odata.type", "#ComputerSystem.v1_16_0.ComputerSystem",
        "Id", path.substring(SYSTEMS.length() + 1),
        "UUID", uuid,
        "SerialNumber", serial,
        "PowerState", state,
        "Actions", Map.of("#ComputerSystem.Reset", reset));
  }

  private void reset(HttpServerRequest request, Buffer body) {
    HttpServerResponse response = request.response();
    String type;
    try {
      type = Json.read(body.toString(), JsonNode.class).path("ResetType").asText();
    } catch (MalformedException e) {
      refuse(response, 400, "MalformedJSON");
      return;
    }
    String next = type.equals("On") || type.equals("ForceRestart") ? "On" : "Off";
    if (!String.valueOf(request.getHeader("Content-Type")).startsWith("application/json")) {
      refuse(response, 415, "UnsupportedMediaType");
    } else if (!resetTypes.contains(type)) {
      refuse(response, 400, "ActionParameterValueNotInList");
    } else if (next.equals(power) && !type.equals("ForceRestart")) {
      refuse(response, 409, "NoOperation");
    } else {
      resets.add(type);
      vertx.setTimer(LAG.toMillis(), _ -> power = next);
      response.setStatusCode(204).end();
    }
  }

  static void refuse(HttpServerResponse response, int status, String message) {
    var details = List.of(Map.of("MessageId", "Base.1.8.GeneralError", "Message", message));
    send(
        response.setStatusCode(status),
        Map.of("error", Map.of("code", "Base.1.8.GeneralError", "@Message.ExtendedInfo", details)));
  }

  private static void send(HttpServerResponse response, Map<String, ?> body) {
    response
        .putHeader("Content-Type", "application/json")
        .putHeader("OData-Version", "4.0")
        .end(Json.write(body));
  }

  @Override
  public void close() {
    server.close().await();
  }
}
