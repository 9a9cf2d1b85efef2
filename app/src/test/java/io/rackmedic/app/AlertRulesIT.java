package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.text.Durations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped rules and Alertmanager's configuration, by their own tools. */
class AlertRulesIT {
  private static final Path ALERTS = Program.CHECKOUT.resolve("alerts");

  @TempDir Path folder;

  private static List<JsonNode> alerts() throws IOException {
    return YamlFiles.read(ALERTS.resolve("rules.yml")).findParents("alert");
  }

  private static List<Path> files(String name) throws IOException {
    try (Stream<Path> files = Files.list(ALERTS.resolve(name))) {
      return files.toList();
    }
  }

  @Test
  void eachAlertHasARunbookAndCasesForFiringQuietAndMissingData() throws IOException {
    for (JsonNode alert : alerts()) {
      String name = alert.path("alert").asText();
      assertThat(alert.at("/annotations/runbook_url").asText()).endsWith("/runbooks/" + name);
      assertThat(ALERTS.resolve("runbooks/" + name + ".md"))
          .content()
          .containsSubsequence("# " + name, "## Already tried", "## Confirm", "```sh", "## Fix");
      Map<String, JsonNode> cases =
          YamlFiles.read(ALERTS.resolve("tests/" + name + ".yml"))
              .path("tests")
              .valueStream()
              .collect(Collectors.toMap(each -> each.path("name").asText(), each -> each));
      assertThat(cases)
          .as(name)
          .containsKeys("firing", "quiet", "missing data")
          .allSatisfy(
              (_, each) -> assertThat(each.findValuesAsText("alertname")).containsOnly(name));
      assertThat(cases.get("firing").findValues("exp_labels")).as(name).isNotEmpty();
      assertThat(cases.get("quiet").findValues("exp_labels")).as(name).isEmpty();
      assertThat(cases.get("quiet").path("input_series")).as(name).isNotEmpty();
    }
    assertThat(files("runbooks")).hasSameSizeAs(alerts());
  }

  @Test
  void eachReasonToNeedAPersonPages() throws IOException {
    List<String> pages =
        alerts().stream()
            .filter(alert -> alert.at("/labels/severity").asText().equals("critical"))
            .map(alert -> alert.path("expr").asText())
            .toList();
    assertThat(Stream.of(Escalation.Cause.values()).map(Escalation.Cause::word))
        .allSatisfy(cause ->
            assertThat(pages)
                .as("one rule forwards it, and adds no condition")
                .filteredOn(expr -> expr.contains("\"" + cause + "\""))
                .singleElement(STRING)
                .matches(
                    "(max|count) without \\([a-z, ]+\\) \\(rackmedic_node_page\\{cause=\""
                        + cause
                        + "\"}\\)"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RackmedicNodeFailedInService", "RackmedicIncident"})
  void aFailedNodePagesWithinFiveMinutesWithEveryDelayAtItsLongest(String name) throws IOException {
    JsonNode group =
        YamlFiles.read(ALERTS.resolve("rules.yml"))
            .path("groups")
            .valueStream()
            .filter(each -> each.findValuesAsText("alert").contains(name))
            .findFirst()
            .orElseThrow();
    JsonNode alert =
        group
            .path("rules")
            .valueStream()
            .filter(each -> each.path("alert").asText().equals(name))
            .findFirst()
            .orElseThrow();
    // The collector's wait before it escalates, and an incident's window, are both this long.
    Duration inTheCollector = Duration.ofMinutes(2);
    Duration betweenScrapes = Duration.ofMinutes(1);
    assertThat(
            Stream.of(
                    group.path("interval"),
                    alert.path("for"),
                    YamlFiles.read(ALERTS.resolve("alertmanager.yml")).at("/route/group_wait"))
                .map(wait -> Durations.parse(wait.asText()))
                .reduce(inTheCollector.plus(betweenScrapes), Duration::plus))
        .isLessThan(Duration.ofMinutes(5));
  }

  @Test
  void theCasesPass() throws Exception {
    Prerequisites.programs("promtool");
    Program.run(
            folder,
            Stream.concat(Stream.of("promtool", "test", "rules"), files("tests").stream())
                .toArray())
        .succeeded();
  }

  @ParameterizedTest
  @CsvSource({
    "severity=critical, severity=critical, on-call",
    "severity=warning, node=a, tickets",
    "severity=critical, rackmedic=true, rackmedic"
  })
  void alertsAreRouted(String label, String other, String receiver) throws Exception {
    Prerequisites.programs("amtool");
    assertThat(
            Program.run(
                    folder,
                    "amtool",
                    "config",
                    "routes",
                    "test",
                    "--config.file=" + ALERTS.resolve("alertmanager.yml"),
                    label,
                    other)
                .succeeded()
                .out()
                .strip())
        .isEqualTo(receiver);
  }
}
