package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A real Prometheus that scrapes a collector each second. */
record Prometheus(String url) {
  /**
   * Starts it.
   *
   * @param more lines that follow the collector's job
   */
  static Prometheus start(Cluster cluster, Path folder, String collector, String more)
      throws IOException {
    return start(cluster, folder, "static_configs: [{targets: ['" + collector + "']}]", "1s", more);
  }

  /** One that finds the collector's shards, as docs/scale.md has it. */
  static Prometheus discovering(Cluster cluster, Path folder, String collector) throws IOException {
    return start(
        cluster,
        folder,
        "http_sd_configs: [{url: 'http://"
            + collector
            + "/metrics/targets', refresh_interval: 1s}]",
        "2s",
        "");
  }

  private static Prometheus start(
      Cluster cluster, Path folder, String targets, String interval, String more)
      throws IOException {
    Prerequisites.programs("prometheus");
    String address = "127.0.0.1:" + Cluster.freePort();
    Path settings =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
            global: {scrape_interval: %s, evaluation_interval: 1s, external_labels: {cluster: test}}
            scrape_configs:
              - {job_name: rackmedic, %s}
            """
                    .formatted(interval, targets)
                + more);
    cluster.start(
        Map.of(),
        "prometheus",
        "--config.file=" + settings,
        "--storage.tsdb.path=" + folder.resolve("tsdb"),
        "--web.listen-address=" + address,
        "--rules.alert.resend-delay=1s");
    return new Prometheus("http://" + address);
  }

  JsonNode ask(String path, String query) throws Exception {
    String answer =
        Cluster.fetch("GET", url + "/api/v1/" + path + URLEncoder.encode(query, UTF_8), "", "")
            .body();
    assertThat(answer).as(query).startsWith("{\"status\":\"success\"");
    return Json.read(answer, JsonNode.class).path("data");
  }

  void awaitValue(String query, String expected) {
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(ask("query?query=", query).at("/result/0/value/1").asText())
                .as(query)
                .isEqualTo(expected));
  }
}
