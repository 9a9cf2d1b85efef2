package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.node.Part;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what a vendor asks before it replaces a part. Times are UTC, since it is sent away. */
public record RmaText(Terminal terminal) {
  private static final int MARGIN = 10;

  public void summary(Rma rma) {
    field(
        "Node", rma.node() + known(", ", rma.product()) + known(", serial number ", rma.serial()));
    if (rma.ticket() != null) {
      field("Ticket", rma.ticket().number());
    }
    rma.parts().forEach(part -> field("Part", describe(part)));
    if (rma.parts().isEmpty()) {
      field("Part", "No fault points to one part, so this is for the node as a whole.");
    }
    rma.faults().forEach(fault -> field("Fault", fault.title() + ": " + fault.evidence()));
    List<Repair> repairs =
        rma.history().reversed().stream()
            .flatMap(entry -> Stream.ofNullable(entry.repair()))
            .filter(repair -> repair.rollout() == null)
            .toList();
    repairs.stream()
        .skip(Math.max(0, repairs.size() - 10))
        .forEach(repair ->
            field(
                "Tried",
                "%s %s, %s: %s"
                    .formatted(
                        time(repair.orderedAt()),
                        repair.action().title(),
                        repair.outcome() == null ? "" : repair.outcome().word(),
                        repair.detail())));
    if (rma.verdict() != null) {
      field("Verdict", rma.verdict());
    }
    field(
        "Capture",
        rma.captureAt() == null
            ? "None is saved. On a node that is up, 'rackmedic repair "
                + rma.node()
                + " save-capture' takes one."
            : "Taken at " + time(rma.captureAt()) + ".");
  }

  public void details(Rma rma) {
    heading("Software");
    new TreeMap<>(rma.versions()).forEach((name, version) -> terminal.line(name + " " + version));
    heading("All parts, as last seen");
    rma.inventory().forEach(part -> terminal.line(describe(part)));
    heading("History, up to " + time(rma.at()));
    rma.history()
        .reversed()
        .forEach(entry ->
            terminal.line(time(entry.at()) + "  " + entry.type() + "  " + entry.summary()));
  }

  public void waiting(List<Rma.Waiting> nodes, Instant now) {
    if (nodes.isEmpty()) {
      terminal.line("No node waits for a part.");
      return;
    }
    terminal.table(
        "NODE WAITING TICKET PARTS",
        nodes.stream()
            .map(node ->
                Terminal.Span.row(
                    node.node(),
                    Durations.format(Duration.between(node.since(), now)),
                    requireNonNullElse(node.ticket(), "-"),
                    node.parts().isEmpty()
                        ? "the node, for: " + Texts.clip(node.reason(), 80)
                        : Texts.clip(
                            node.parts().stream()
                                .map(part ->
                                    part.kind() + " " + part.device() + " (" + part.label() + ")")
                                .collect(joining(", ")),
                            160)))
            .toList());
  }

  private static String describe(Part part) {
    return part.kind()
        + " "
        + part.device()
        + known(", ", part.model())
        + known(part.kind().equals("cable") ? ", " : ", serial number ", part.serial())
        + known(", ", part.place())
        + known(", id ", part.id())
        + known(", firmware ", part.firmware());
  }

  private static String known(String lead, @Nullable String value) {
    return value == null ? "" : lead + value;
  }

  private static String time(Instant moment) {
    return moment.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private void field(String label, String text) {
    terminal.paragraph(new Terminal.Span(label, Terminal.Tone.STRONG), MARGIN, text);
  }

  private void heading(String text) {
    terminal.line("");
    terminal.line(new Terminal.Span(text, Terminal.Tone.STRONG));
  }
}
