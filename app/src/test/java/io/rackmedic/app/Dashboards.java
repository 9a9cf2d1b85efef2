package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the dashboards' queries as Grafana would fill them in. */
final class Dashboards {
  /**
   * The demo's node that flaps, the one with a bad GPU, and one whose Xid no reboot takes away
   * between two scrapes.
   */
  private static final List<String> NODES = List.of("simulated002", "simulated004", "simulated012");

  private Dashboards() {}

  static List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(Program.CHECKOUT.resolve("dashboards"))) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
    }
  }

  static void assertEveryQueryHasData(Prometheus prometheus) throws Exception {
    var empty = new ArrayList<String>();
    int queries = 0;
    for (Path file : files()) {
      JsonNode dashboard = Json.read(Files.readString(file), JsonNode.class);
      for (String query : dashboard.findValuesAsText("expr")) {
        queries++;
        boolean found = false;
        for (String node : NODES) {
          found = found || hasData(prometheus, query, node);
        }
        if (!found) {
          empty.add(file.getFileName() + ": " + query);
        }
      }
      for (String variable : dashboard.path("templating").findValuesAsText("query")) {
        Matcher values = Pattern.compile("label_values\\((.*), \\w+\\)").matcher(variable);
        if (values.matches() && !hasData(prometheus, values.group(1), "")) {
          empty.add(file.getFileName() + ": " + variable);
        }
      }
    }
    assertThat(empty).isEmpty();
    assertThat(queries).isGreaterThan(60);
  }

  /** At any moment of the run, since incidents and treatments come and go. */
  private static boolean hasData(Prometheus prometheus, String query, String node)
      throws Exception {
    long now = Instant.now().getEpochSecond();
    String filled =
        query
            .replace("$cluster", ".*")
            .replace("$node", node)
            .replace("$__rate_interval", "30s")
            .replace("$__range", "5m");
    return prometheus
        .ask("query_range?start=%d&end=%d&step=3&query=".formatted(now - 150, now), filled)
        .findValues("values")
        .stream()
        .flatMap(JsonNode::valueStream)
        .anyMatch(sample -> sample.path(1).asText().matches("-?\\d.*"));
  }
}
