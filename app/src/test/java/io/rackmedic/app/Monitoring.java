package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/**
 * A real Prometheus and a real Alertmanager with the shipped files, and the webhooks behind them.
 * Only addresses and waits are changed: a minute of {@code for} lasts five seconds.
 */
final class Monitoring implements AutoCloseable {
  /** What a GPU exporter shows. */
  volatile String exported = "";

  final Prometheus prometheus;
  private final Map<String, List<JsonNode>> received = new ConcurrentHashMap<>();
  private final com.sun.net.httpserver.HttpServer hooks =
      com.sun.net.httpserver.HttpServer.create(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final String alertmanager = "127.0.0.1:" + Cluster.freePort();

  Monitoring(Cluster cluster, Path folder, String siteRules) throws Exception {
    Prerequisites.programs("prometheus-alertmanager");
    hooks.createContext("/", this::serve);
    hooks.start();
    String here = "127.0.0.1:" + hooks.getAddress().getPort();
    Path shipped = Program.CHECKOUT.resolve("alerts");
    Path routes =
        Files.writeString(
            folder.resolve("alertmanager.yml"),
            Files.readString(shipped.resolve("alertmanager.yml"))
                .replace("127.0.0.1:9479", here)
                .replace("127.0.0.1:9477", cluster.address())
                .replace(
                    "/etc/rackmedic/alerts.token",
                    Files.writeString(
                            folder.resolve("alerts.token"), cluster.createToken(Role.ALERTS) + "\n")
                        .toString())
                .replaceAll("(group_wait|group_interval): \\w+", "$1: 1s")
                .replace("repeat_interval: 1m", "repeat_interval: 2s"));
    cluster.start(
        Map.of(),
        "prometheus-alertmanager",
        "--config.file=" + routes,
        "--storage.path=" + folder.resolve("alertmanager"),
        "--web.listen-address=" + alertmanager,
        "--cluster.listen-address=");
    Files.writeString(
        folder.resolve("rules.yml"),
        Pattern.compile(" for: (\\d+)m")
            .matcher(Files.readString(shipped.resolve("rules.yml")))
            .replaceAll(wait -> " for: " + 5 * Integer.parseInt(wait.group(1)) + "s")
            .replace("interval: 15s", "interval: 1s"));
    Files.writeString(folder.resolve("site.yml"), siteRules);
    prometheus =
        Prometheus.start(
            cluster,
            folder,
            cluster.address(),
            """
              - {job_name: dcgm, static_configs: [{targets: ['%s']}]}
            rule_files: [rules.yml, site.yml]
            alerting: {alertmanagers: [{static_configs: [{targets: ['%s']}]}]}
            """
                .formatted(here, alertmanager));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      if (!body.isEmpty()) {
        notifications(exchange.getRequestURI().getPath().substring(1))
            .add(new ObjectMapper().readTree(body));
      }
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(exported.getBytes(UTF_8));
    }
  }

  List<JsonNode> notifications(String receiver) {
    return received.computeIfAbsent(receiver, _ -> new CopyOnWriteArrayList<>());
  }

  /** Waits for that many pages in all, and then long enough for another to have come. */
  JsonNode awaitExactly(int pages) {
    await()
        .during(Duration.ofSeconds(4))
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(() -> assertThat(notifications("on-call")).hasSize(pages));
    JsonNode alerts = notifications("on-call").getLast().path("alerts");
    assertThat(alerts).hasSize(1);
    return alerts.get(0);
  }

  /** Hands Alertmanager an alert with this label, and returns whether it is inhibited. */
  boolean inhibits(String name, String label, String value) throws Exception {
    String url = "http://" + alertmanager;
    Program.run(
            Path.of("target"),
            "amtool",
            "--alertmanager.url=" + url,
            "alert",
            "add",
            name,
            "severity=warning",
            "cluster=test",
            label + "=" + value)
        .succeeded();
    return !Json.read(
            Cluster.fetch(
                    "GET",
                    url
                        + "/api/v2/alerts?filter=alertname=%22"
                        + name
                        + "%22&filter="
                        + label
                        + "=%22"
                        + value
                        + "%22",
                    "",
                    "")
                .body(),
            JsonNode.class)
        .at("/0/status/inhibitedBy")
        .isEmpty();
  }

  @Override
  public void close() {
    hooks.stop(0);
  }
}
