package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.stream.Stream;

/**
 * The fleet's lists as rows for a spreadsheet, under their headings. Times are UTC, and nothing is
 * cut short.
 */
public final class FleetRows {
  private FleetRows() {}

  public static Stream<List<String>> ofNodes(List<NodeView> nodes) {
    return under(
        "node health status up gpus ports active_ports faults needs_person last_report simulated"
            + " statuses holds",
        nodes.stream()
            .map(node ->
                Stream.of(
                    node.name(),
                    node.health().word(),
                    Tile.of(node, null).status(),
                    node.up(),
                    node.gpus().size(),
                    node.ports().size(),
                    node.up() ? node.ports().stream().filter(Port::isActive).count() : "",
                    node.faults().stream().map(Finding::title).collect(joining("; ")),
                    requireNonNullElse(node.careOrNone().needsPerson(), ""),
                    node.lastReport(),
                    node.simulated(),
                    String.join(" ", Tile.of(node, null).statuses()),
                    node.allHolds().stream()
                        .map(
                            hold -> hold.author() + " until " + hold.until() + ": " + hold.reason())
                        .collect(joining("; ")))));
  }

  public static Stream<List<String>> ofHistory(List<HistoryEntry> entries) {
    return under(
        "at node type summary jobs",
        entries.stream()
            .map(entry ->
                Stream.of(
                    entry.at(),
                    entry.node(),
                    entry.type(),
                    entry.summary(),
                    String.join(" ", entry.jobs()))));
  }

  public static Stream<List<String>> ofRepairs(List<Repair> repairs) {
    return under(
        "ordered_at node action target outcome detail",
        repairs.stream()
            .map(repair ->
                Stream.of(
                    repair.orderedAt(),
                    repair.node(),
                    repair.action().type().word(),
                    repair.action().target(),
                    repair.outcome() == null ? "" : repair.outcome().word(),
                    repair.detail())));
  }

  public static Stream<List<String>> ofRates(List<SuccessRate> rates) {
    return under(
        "action attempts repaired rate refused",
        rates.stream()
            .map(rate ->
                Stream.of(
                    rate.action(),
                    rate.attempts(),
                    rate.repaired(),
                    rate.rate() == null ? "" : rate.rate(),
                    rate.refused())));
  }

  private static Stream<List<String>> under(String headings, Stream<Stream<Object>> rows) {
    return Stream.concat(
        Stream.of(Texts.words(headings)), rows.map(row -> row.map(String::valueOf).toList()));
  }
}
