package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.log.XidClass;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.collector.metrics.NodeMetric;
import io.rackmedic.collector.metrics.TestMetric;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.runtime.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reference pages list exactly what the code has, and point only to what exists. */
class DocsTest {
  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```$");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  /** The README, the manual and the runbooks. */
  static List<Path> pages() throws IOException {
    try (Stream<Path> manual = Files.list(Program.CHECKOUT.resolve("docs"));
        Stream<Path> runbooks = Files.list(Program.CHECKOUT.resolve("alerts/runbooks"))) {
      return Stream.concat(
              Stream.of(Program.CHECKOUT.resolve("README.md")), Stream.concat(manual, runbooks))
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }

  /** The first group of each match outside the page's code blocks. */
  private static List<String> inProse(Path page, Pattern pattern) throws IOException {
    return pattern
        .matcher(CODE_BLOCK.matcher(Files.readString(page)).replaceAll(""))
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  /** As GitHub makes them from the headings. */
  private static List<String> anchors(Path page) throws IOException {
    return inProse(page, HEADING).stream()
        .map(heading ->
            heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static boolean leadsSomewhere(Path page, String link) throws IOException {
    String[] fileAndAnchor = link.split("#", 2);
    Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
    return Files.exists(target)
        && (fileAndAnchor.length == 1 || anchors(target).contains(fileAndAnchor[1]));
  }

  /** The first cells of the tables beneath a heading, where they are code. */
  private static List<String> listed(String page, String heading) throws IOException {
    String text = Files.readString(Program.CHECKOUT.resolve("docs").resolve(page));
    assertThat(text).contains("\n## " + heading + "\n");
    String section =
        text.substring(text.indexOf("\n## " + heading + "\n") + 1).replaceFirst("(?s)\n## .*", "");
    return Pattern.compile("(?m)^\\| `([^`]+)` \\|")
        .matcher(section)
        .results()
        .map(row -> row.group(1))
        .toList();
  }

  @Test
  void everyRelativeLinkLeadsToAFileAndAHeading() throws IOException {
    var broken = new ArrayList<String>();
    for (Path page : pages()) {
      for (String link : inProse(page, LINK)) {
        if (!leadsSomewhere(page, link)) {
          broken.add(page.getFileName() + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPageOfTheManual() throws IOException {
    assertThat(inProse(Program.CHECKOUT.resolve("README.md"), LINK))
        .containsAll(
            pages().stream()
                .filter(page -> page.getParent().endsWith("docs"))
                .map(page -> "docs/" + page.getFileName())
                .toList());
  }

  @Test
  void findings() throws IOException {
    assertThat(listed("findings.md", "Kinds"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(FindingKind.values()).map(FindingKind::word).toList());
  }

  @Test
  void thresholdsAndXidClasses() throws IOException {
    assertThat(listed("findings.md", "Thresholds"))
        .containsExactlyElementsOf(Stream.of(Threshold.values()).map(Threshold::word).toList());
    assertThat(listed("kernel-log.md", "Xids and SXids"))
        .containsExactlyElementsOf(Stream.of(XidClass.values()).map(XidClass::word).toList());
  }

  @Test
  void metrics() throws IOException {
    assertThat(listed("metrics.md", "Readings"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Metric.values()).map(Metric::metricName).toList());
    assertThat(listed("metrics.md", "Node state"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(NodeMetric.values()).map(NodeMetric::metricName).toList());
    assertThat(listed("metrics.md", "Tests"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(TestMetric.values()).map(TestMetric::metricName).toList());
  }

  @Test
  void settings() throws IOException {
    assertThat(listed("settings.md", "Agent and check"))
        .containsExactlyInAnyOrderElementsOf(AgentSettings.ALL.stream().map(Setting::key).toList());
    assertThat(listed("settings.md", "Collector"))
        .containsExactlyInAnyOrderElementsOf(
            CollectorSettings.ALL.stream().map(Setting::key).toList());
  }

  @Test
  void actionsAndGuards() throws IOException {
    assertThat(listed("repairs.md", "Actions"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ActionType.values()).map(ActionType::word).toList());
    assertThat(listed("repairs.md", "Guards"))
        .containsExactlyElementsOf(Stream.of(Guard.values()).map(Guard::word).toList());
  }

  /** A query's other half can hide a name that is wrong, so having data is not enough. */
  @Test
  void alertsAndDashboardsUseOnlyDocumentedMetrics() throws IOException {
    String documented = Files.readString(Program.CHECKOUT.resolve("docs/metrics.md"));
    for (Path file :
        Stream.concat(
                Dashboards.files().stream(),
                Stream.of(Program.CHECKOUT.resolve("alerts/rules.yml")))
            .toList()) {
      assertThat(
              Pattern.compile("(?<![:.\\w])rackmedic_\\w+")
                  .matcher(Files.readString(file))
                  .results()
                  .map(MatchResult::group))
          .isNotEmpty()
          .allSatisfy(name ->
              assertThat(documented)
                  .contains("`" + name.replaceFirst("_(bucket|count)$", "") + "`"));
    }
  }

  @Test
  void alerts() throws IOException {
    assertThat(
            Stream.concat(
                listed("alerts.md", "Pages").stream(), listed("alerts.md", "Tickets").stream()))
        .containsExactlyElementsOf(
            YamlFiles.read(Program.CHECKOUT.resolve("alerts/rules.yml")).findValuesAsText("alert"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "helm/rackmedic/Chart.yaml",
        "ansible/roles/rackmedic/defaults/main.yml",
        "container/Containerfile"
      })
  void whatInstallsNamesThisVersion(String file) throws IOException {
    String version =
        Pattern.compile("<version>(.*)</version>")
            .matcher(Files.readString(Program.CHECKOUT.resolve("pom.xml")))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);

    assertThat(
            Pattern.compile("(?:[vV]ersion: |-agent:|-collector:)(\\d[\\d.]*)")
                .matcher(Files.readString(Program.CHECKOUT.resolve("deploy").resolve(file)))
                .results()
                .map(found -> found.group(1)))
        .containsOnly(version);
  }
}
