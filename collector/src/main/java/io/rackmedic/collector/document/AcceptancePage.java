package io.rackmedic.collector.document;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.process.Version;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An acceptance as one HTML file that needs nothing else. The template escapes all that it is
 * given.
 */
public record AcceptancePage(
    String id,
    String nodes,
    Cell verdict,
    String headline,
    List<Fact> facts,
    boolean simulated,
    List<Problem> problems,
    List<String> tests,
    List<Node> rows,
    List<Plot> plots) {
  private static final List<TestKind> TESTS =
      List.of(
          TestKind.PROFILE,
          TestKind.GPU,
          TestKind.BURN,
          TestKind.COPIES,
          TestKind.LINK,
          TestKind.NCCL,
          TestKind.CABLING,
          TestKind.HEALTH);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** A text, with a verdict's word as its style. */
  public record Cell(String text, String style) {
    static Cell of(TestVerdict verdict) {
      return new Cell(verdict.word(), verdict.word());
    }

    static Cell plain(@Nullable Object text) {
      return new Cell(text == null ? "-" : text.toString(), "");
    }
  }

  /** A line of the heading, or of a node's software. */
  public record Fact(String name, String value) {}

  /** A result that did not pass. */
  public record Problem(
      String node, Cell verdict, String test, String device, String part, String summary) {}

  /** A table's row. */
  public record Row(List<Cell> cells) {}

  /** A node's line of the overview, and its details. */
  public record Node(
      String name,
      Cell verdict,
      boolean open,
      List<Cell> cells,
      List<Fact> software,
      List<Row> gpus,
      List<Row> ports,
      List<Row> others) {
    public boolean hasGpus() {
      return !gpus.isEmpty();
    }

    public boolean hasPorts() {
      return !ports.isEmpty();
    }
  }

  public boolean hasProblems() {
    return !problems.isEmpty();
  }

  public boolean hasPlots() {
    return !plots.isEmpty();
  }

  public static String render(AcceptanceReport report) {
    return Templates.fill("acceptance.html", of(report));
  }

  private static AcceptancePage of(AcceptanceReport report) {
    AcceptanceReport.Summary summary = report.summary();
    long passed =
        report.nodes().stream().filter(node -> node.verdict() == TestVerdict.PASSED).count();
    var facts =
        new ArrayList<>(
            List.of(
                new Fact("Ordered by", summary.author()),
                new Fact("Began", TIME.format(summary.startedAt()))));
    if (summary.endedAt() != null) {
      facts.add(new Fact("Ended", TIME.format(summary.endedAt())));
    }
    facts.add(
        new Fact(
            "Stages",
            summary.stagesDone()
                + " of "
                + summary.stages().size()
                + (summary.endedEarly() == null ? "" : "; " + summary.endedEarly())));
    facts.add(new Fact("Rackmedic", Version.current()));
    return new AcceptancePage(
        summary.id(),
        summary.nodes(),
        summary.verdict() == null ? new Cell("running", "unknown") : Cell.of(summary.verdict()),
        summary.verdict() == null
            ? "These are the results so far."
            : passed + " of " + Texts.count(report.nodes().size(), "node") + " passed.",
        facts,
        report.nodes().stream().anyMatch(AcceptanceReport.Node::simulated),
        report.nodes().stream()
            .flatMap(AcceptancePage::problems)
            .sorted(
                Comparator.comparing(
                    problem -> Word.parse(TestVerdict.class, problem.verdict().style()),
                    Comparator.reverseOrder()))
            .toList(),
        TESTS.stream().map(Word::word).toList(),
        report.nodes().stream().map(AcceptancePage::node).toList(),
        AcceptancePlots.of(report));
  }

  private static Stream<Problem> problems(AcceptanceReport.Node node) {
    Stream<Problem> results =
        node.results().stream()
            .filter(result -> result.verdict() != TestVerdict.PASSED && !result.wasLeftOut())
            .map(result ->
                new Problem(
                    node.name(),
                    Cell.of(result.verdict()),
                    result.test(),
                    result.device(),
                    partAt(node, result.device()),
                    result.summary()));
    return Stream.concat(
        results,
        Stream.ofNullable(node.dropped())
            .map(why ->
                new Problem(
                    node.name(),
                    Cell.of(TestVerdict.UNKNOWN),
                    "",
                    "",
                    "",
                    "it did not go through every stage: " + why)));
  }

  /** A fault's title ends with its device. */
  private static String partAt(AcceptanceReport.Node node, String device) {
    Stream<String> gpus =
        node.gpus().stream()
            .filter(gpu -> device.endsWith(gpu.pci()))
            .flatMap(gpu ->
                Stream.of(
                        labelled("", gpu.model()),
                        labelled("serial ", gpu.serial()),
                        labelled("module ", gpu.moduleId()),
                        labelled("slot ", gpu.slot()))
                    .flatMap(Optional::stream));
    Stream<String> ports =
        node.ports().stream()
            .filter(port -> device.endsWith(port.name()))
            .flatMap(port ->
                Stream.of(labelled("GUID ", port.guid()), labelled("firmware ", port.firmware()))
                    .flatMap(Optional::stream));
    return Stream.concat(gpus, ports).collect(joining(", "));
  }

  private static Optional<String> labelled(String label, @Nullable Object value) {
    return Optional.ofNullable(value).map(known -> label + known);
  }

  private static Node node(AcceptanceReport.Node node) {
    Stream<Fact> software =
        new TreeMap<>(node.versions())
            .entrySet().stream().map(version -> new Fact(version.getKey(), version.getValue()));
    return new Node(
        node.name(),
        Cell.of(node.verdict()),
        node.verdict() != TestVerdict.PASSED,
        TESTS.stream().map(test -> overview(node, test)).toList(),
        Stream.of(
                Stream.ofNullable(node.product()).map(product -> new Fact("product", product)),
                Stream.ofNullable(node.serial()).map(serial -> new Fact("serial number", serial)),
                software)
            .flatMap(facts -> facts)
            .toList(),
        node.gpus().stream()
            .map(gpu ->
                new Row(
                    List.of(
                        Cell.plain(gpu.pci()),
                        Cell.plain(gpu.model()),
                        Cell.plain(gpu.serial()),
                        Cell.plain(gpu.firmware()),
                        figure(node, TestKind.GPU, gpu.pci(), Figure.DEVICE_TO_DEVICE),
                        figure(node, TestKind.BURN, gpu.pci(), Figure.TERAFLOPS),
                        figure(node, TestKind.BURN, gpu.pci(), Figure.WATTS),
                        figure(node, TestKind.BURN, gpu.pci(), Figure.HIGHEST_CELSIUS),
                        figure(node, TestKind.COPIES, gpu.pci(), Figure.PEER_COPIES))))
            .toList(),
        node.ports().stream().map(port -> portRow(node, port)).toList(),
        node.results().stream()
            .filter(result ->
                result.wasLeftOut()
                    || Stream.of(TestKind.PROFILE, TestKind.NCCL, TestKind.HEALTH)
                        .anyMatch(result::is))
            .map(AcceptancePage::otherRow)
            .toList());
  }

  private static Row portRow(AcceptanceReport.Node node, Port port) {
    Optional<Map<String, String>> facts =
        resultOf(node, TestKind.LINK, port.name()).map(TestResult::facts);
    String end =
        facts
            .filter(link -> link.containsKey(TestResult.SWITCH))
            .map(link -> link.get(TestResult.SWITCH) + ", port " + link.get(TestResult.SWITCH_PORT))
            .orElse("-");
    return new Row(
        List.of(
            Cell.plain(port.name()),
            Cell.plain(port.guid()),
            Cell.plain(port.firmware()),
            Cell.plain(port.rateGbps() == null ? null : port.rateGbps().toPlainString() + " Gb/s"),
            figure(node, TestKind.LINK, port.name(), Figure.SHARE_OF_RATE),
            figure(node, TestKind.LINK, port.name(), Figure.WRITE_LATENCY),
            new Cell(
                end,
                resultOf(node, TestKind.CABLING, port.name())
                    .map(AcceptancePage::styleUnlessPassed)
                    .orElse(""))));
  }

  private static Row otherRow(TestResult result) {
    Stream<String> words =
        Stream.of(
                result.speed().map(Figure.BUS_BANDWIDTH::format).orElse(null),
                result.summary(),
                result.facts().get(TestResult.SETUP),
                result.facts().get("variables"),
                result.facts().get(TestResult.NOTE))
            .filter(Objects::nonNull);
    return new Row(
        List.of(
            Cell.plain(result.test() + " " + result.device()),
            result.wasLeftOut() ? Cell.plain(null) : Cell.of(result.verdict()),
            Cell.plain(words.collect(joining("; ")))));
  }

  private static Cell overview(AcceptanceReport.Node node, TestKind test) {
    List<TestResult> results = node.results().stream().filter(result -> result.is(test)).toList();
    return results.stream().allMatch(TestResult::wasLeftOut)
        ? new Cell(results.isEmpty() ? "not run" : "left out", "faint")
        : Cell.of(TestVerdict.worstOf(results));
  }

  private static Optional<TestResult> resultOf(
      AcceptanceReport.Node node, TestKind test, String device) {
    return node.results().stream()
        .filter(result -> result.is(test) && result.device().equals(device) && !result.wasLeftOut())
        .findFirst();
  }

  private static Cell figure(
      AcceptanceReport.Node node, TestKind test, String device, Figure figure) {
    return resultOf(node, test, device)
        .map(result ->
            new Cell(
                result
                    .figure(figure)
                    .map(figure::format)
                    .orElse(result.verdict() == TestVerdict.PASSED ? "-" : result.verdict().word()),
                styleUnlessPassed(result)))
        .orElse(Cell.plain(null));
  }

  private static String styleUnlessPassed(TestResult result) {
    return result.verdict() == TestVerdict.PASSED ? "" : result.verdict().word();
  }
}
