package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells what tests have shown. */
public record TestText(Terminal terminal) {
  /** Beyond this many, what passed is only counted. */
  private static final int MAX_ROWS = 64;

  private static final Span NOTE = new Span("note", Terminal.Tone.FAINT);

  private static final Comparator<TestRun.Entry> BY_NAME =
      Comparator.comparing(TestRun.Entry::node).thenComparing(entry -> entry.result().device());

  public void results(List<TestRun.Entry> all) {
    List<TestRun.Entry> shown =
        all.stream()
            .filter(
                entry -> all.size() <= MAX_ROWS || entry.result().verdict() != TestVerdict.PASSED)
            .sorted(BY_NAME)
            .toList();
    table(
        shown,
        TestKind.LINK,
        "NODE PORT RESULT WRITE READ SHARE WRITE-LAT READ-LAT PING PARTNER",
        result ->
            Stream.of(
                bandwidth(result, Figure.WRITE_GBPS),
                bandwidth(result, Figure.READ_GBPS),
                figure(result, Figure.SHARE_OF_RATE),
                figure(result, Figure.WRITE_LATENCY),
                figure(result, Figure.READ_LATENCY),
                figure(result, Figure.PING_LATENCY),
                result.facts().getOrDefault(TestResult.PARTNER, "-")));
    table(
        shown,
        TestKind.GPU,
        "NODE GPU RESULT MEMORY IN-GPU TO-GPU FROM-GPU TOOK",
        result ->
            figures(
                result,
                Figure.TESTED_BYTES,
                Figure.DEVICE_TO_DEVICE,
                Figure.HOST_TO_DEVICE,
                Figure.DEVICE_TO_HOST,
                Figure.SECONDS));
    table(
        shown,
        TestKind.BURN,
        "NODE GPU RESULT TFLOPS POWER LIMIT CLOCK HEAT MEMORY-HEAT CORRECTED KERNEL TOOK",
        result ->
            Stream.of(
                figure(result, Figure.TERAFLOPS, "%.1f"),
                figure(result, Figure.WATTS),
                figure(result, Figure.LIMIT_WATTS),
                figure(result, Figure.MEGAHERTZ),
                figure(result, Figure.HIGHEST_CELSIUS),
                figure(result, Figure.HIGHEST_MEMORY_CELSIUS),
                figure(result, Figure.CORRECTED_ERRORS),
                result.facts().getOrDefault(TestResult.KERNEL, "-"),
                figure(result, Figure.SECONDS, "%.0f s")));
    table(
        shown,
        TestKind.COPIES,
        "NODE GPU RESULT SENDS RECEIVES NVLINK-ERRORS",
        result -> figures(result, Figure.TO_PEERS, Figure.FROM_PEERS, Figure.NVLINK_ERRORS));
    table(
        shown,
        TestKind.NCCL,
        "NODE PATH RESULT BUS-BANDWIDTH WITH SETUP",
        result ->
            Stream.of(
                figure(result, Figure.BUS_BANDWIDTH),
                result.facts().getOrDefault(TestResult.PARTNER, "-"),
                result.facts().getOrDefault(TestResult.SETUP, "-")));
    remarks(all, false);
    Map<TestVerdict, Long> counts =
        all.stream()
            .map(TestRun.Entry::result)
            .filter(result -> !result.wasLeftOut())
            .collect(Collectors.groupingBy(TestResult::verdict, Collectors.counting()));
    terminal.line(
        counts.isEmpty()
            ? "nothing was tested"
            : Stream.of(TestVerdict.values())
                .sorted(Comparator.reverseOrder())
                .filter(counts::containsKey)
                .map(verdict -> counts.get(verdict) + " " + verdict.word())
                .collect(joining(", ")));
  }

  /** For a test that the collector ran. */
  public void afterFailures(List<TestRun.Entry> all) {
    Set<String> failed =
        all.stream()
            .filter(entry -> entry.result().failure().isPresent())
            .map(TestRun.Entry::node)
            .collect(Collectors.toSet());
    if (!failed.isEmpty()) {
      terminal.line(
          "A node that has failed is treated at its automation level, and may wait for your"
              + " approval: rackmedic status '"
              + Hostlist.compress(failed)
              + "'");
    }
  }

  /** What needs words, once for all the devices that it is said of. */
  void remarks(List<TestRun.Entry> all, boolean ofSeveralTests) {
    var remarks = new LinkedHashMap<Remark, List<TestRun.Entry>>();
    all.stream()
        .sorted(
            Comparator.comparing((TestRun.Entry entry) -> !entry.result().wasLeftOut())
                .thenComparing(entry -> entry.result().verdict())
                .thenComparing(BY_NAME))
        .forEach(entry ->
            (ofSeveralTests
                    ? Stream.of(
                        new Remark(
                            label(entry.result()),
                            entry.result().test() + ": " + entry.result().summary()))
                    : remarks(entry.result()))
                .forEach(
                    remark -> remarks.computeIfAbsent(remark, _ -> new ArrayList<>()).add(entry)));
    remarks.forEach((remark, entries) ->
        terminal.paragraph(remark.label(), NodeText.MARGIN, names(entries) + ": " + remark.text()));
    if (!remarks.isEmpty()) {
      terminal.line("");
    }
  }

  private static Span label(TestResult result) {
    return result.wasLeftOut() ? NOTE : Span.of(result.verdict());
  }

  private record Remark(Span label, String text) {}

  private static Stream<Remark> remarks(TestResult result) {
    Map<String, String> facts = result.facts();
    boolean needsWords =
        result.verdict() != TestVerdict.PASSED
            || result.is(TestKind.PROBE)
            || TestResult.LOOPBACK.equals(facts.get(TestResult.PATH));
    String note =
        result.is(TestKind.PROBE)
            ? facts.entrySet().stream()
                .map(fact -> fact.getKey() + " = " + fact.getValue())
                .collect(joining("; "))
            : facts.containsKey("computeCapability")
                ? facts.get("name")
                    + ", compute capability "
                    + facts.get("computeCapability")
                    + ", "
                    + facts.get("multiprocessors")
                    + " multiprocessors, ECC "
                    + facts.get("ecc")
                    + ", CUDA "
                    + facts.get("cuda")
                : facts.getOrDefault(TestResult.NOTE, "");
    return Stream.of(
            new Remark(label(result), needsWords ? result.summary() : ""), new Remark(NOTE, note))
        .filter(remark -> !remark.text().isEmpty());
  }

  private static String names(List<TestRun.Entry> entries) {
    List<String> devices =
        entries.stream().map(entry -> entry.result().device()).distinct().toList();
    Set<String> nodes = entries.stream().map(TestRun.Entry::node).collect(Collectors.toSet());
    return Texts.clip(
        nodes.size() * devices.size() == entries.size()
            ? (Hostlist.compress(nodes) + " " + String.join(", ", devices)).strip()
            : entries.stream()
                .map(entry -> entry.node() + " " + entry.result().device())
                .collect(joining(", ")),
        300);
  }

  private void table(
      List<TestRun.Entry> entries,
      TestKind kind,
      String headings,
      Function<TestResult, Stream<String>> cells) {
    List<List<Span>> rows =
        entries.stream()
            .filter(entry ->
                entry.result().is(kind)
                    && !entry.result().device().isEmpty()
                    && !entry.result().wasLeftOut())
            .map(entry ->
                Stream.concat(
                        Stream.of(
                            Span.plain(entry.node()),
                            Span.plain(entry.result().device()),
                            Span.of(entry.result().verdict())),
                        cells.apply(entry.result()).map(Span::plain))
                    .toList())
            .toList();
    if (!rows.isEmpty()) {
      terminal.table(headings, rows);
      terminal.line("");
    }
  }

  /** A software link may carry far less than 1 Gb/s. */
  private static String bandwidth(TestResult result, Figure figure) {
    boolean slow = result.figure(figure).filter(gbps -> gbps < 1).isPresent();
    return figure(result, figure, slow ? "%.3f Gb/s" : "%.1f Gb/s");
  }

  private static Stream<String> figures(TestResult result, Figure... figures) {
    return Stream.of(figures).map(figure -> figure(result, figure));
  }

  private static String figure(TestResult result, Figure figure) {
    return result.figure(figure).map(figure::format).orElse("-");
  }

  private static String figure(TestResult result, Figure figure, String format) {
    return result
        .figure(figure)
        .map(value -> String.format(Locale.ROOT, format, value))
        .orElse("-");
  }
}
