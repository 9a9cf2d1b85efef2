package io.rackmedic.cli.output;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells how acceptances came out. The HTML report has the figures. */
public record AcceptanceText(Terminal terminal) {
  public void list(List<AcceptanceReport.Summary> all) {
    if (all.isEmpty()) {
      terminal.line("No acceptance is on record.");
      return;
    }
    terminal.table(
        "ID BEGAN BY STAGES RESULT NODES",
        all.stream()
            .map(each ->
                List.of(
                    Span.plain(each.id()),
                    Span.plain(FleetText.time(each.startedAt())),
                    Span.plain(each.author()),
                    Span.plain(each.stagesDone() + " of " + each.stages().size()),
                    each.verdict() == null ? Span.plain("running") : Span.of(each.verdict()),
                    Span.plain(each.nodes())))
            .toList());
  }

  public void report(AcceptanceReport report) {
    List<TestRun.Entry> results =
        report.nodes().stream()
            .flatMap(node ->
                node.results().stream().map(result -> new TestRun.Entry(node.name(), result)))
            .toList();
    var tests = new TestText(terminal);
    tests.remarks(
        results.stream().filter(entry -> entry.result().verdict() != TestVerdict.PASSED).toList(),
        true);
    byText(report, AcceptanceReport.Node::dropped)
        .forEach((why, nodes) ->
            terminal.paragraph(
                Span.of(TestVerdict.UNKNOWN),
                NodeText.MARGIN,
                Hostlist.compress(nodes) + " did not go through every stage: " + why));
    if (report.summary().endedEarly() != null) {
      terminal.line("It ended early: " + report.summary().endedEarly() + ".");
    }
    byText(report, node -> node.verdict().word())
        .forEach((verdict, nodes) ->
            terminal.line(
                Texts.count(nodes.size(), "node")
                    + " "
                    + verdict
                    + ": "
                    + Hostlist.compress(nodes)));
    tests.afterFailures(results);
  }

  private static Map<String, List<String>> byText(
      AcceptanceReport report, Function<AcceptanceReport.Node, @Nullable String> text) {
    var nodes = new TreeMap<String, List<String>>();
    report
        .nodes()
        .forEach(node ->
            Optional.ofNullable(text.apply(node))
                .ifPresent(
                    key -> nodes.computeIfAbsent(key, _ -> new ArrayList<>()).add(node.name())));
    return nodes;
  }
}
