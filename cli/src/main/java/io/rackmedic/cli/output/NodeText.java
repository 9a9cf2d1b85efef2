package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Tells of one node's hardware, findings and repairs, the same way in every command. */
public final class NodeText {
  /** The width of the left column, which holds a label such as {@code degraded}. */
  public static final int MARGIN = 12;

  private static final int MAX_DEVICES_NAMED = 8;

  private final Terminal terminal;

  public NodeText(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Worst first. Findings that differ only in their device are told once, to fit a screen. */
  public void findings(List<Finding> findings) {
    findings(findings, Finding::advice);
  }

  void findings(List<Finding> findings, Function<Finding, String> advice) {
    var alike = new LinkedHashMap<List<String>, List<Finding>>();
    findings.stream()
        .sorted(Finding.WORST_FIRST)
        .forEach(finding ->
            alike
                .computeIfAbsent(
                    List.of(
                        finding.kind(),
                        finding.shownSeverity().word(),
                        finding.status().word(),
                        String.valueOf(finding.code()),
                        advice.apply(finding)),
                    _ -> new ArrayList<>())
                .add(finding));
    for (List<Finding> group : alike.values()) {
      Finding first = group.getFirst();
      terminal.line("");
      terminal.line(
          Span.of(first.shownSeverity()).padded(MARGIN),
          new Span(first.title(), Tone.STRONG),
          Span.plain(statusOf(first)));
      detail("", first.evidence());
      if (group.size() > 1) {
        int unnamed = group.size() - MAX_DEVICES_NAMED;
        detail(
            "  also on",
            group.stream()
                    .limit(MAX_DEVICES_NAMED)
                    .skip(1)
                    .map(Finding::device)
                    .collect(joining(", "))
                + (unnamed > 0 ? " and " + unnamed + " more" : ""));
      }
      detail("  to do", advice.apply(first));
    }
  }

  private static String statusOf(Finding finding) {
    return switch (finding.status()) {
      case ACTIVE -> "";
      case UNCONFIRMED -> " (seen earlier; it cannot be checked now)";
      case IN_GRACE -> " (not counted yet, because this is normal just after a boot or a repair)";
      case IGNORED -> " (ignored)";
      case OVER -> " (no longer present)";
    };
  }

  /** What could not be seen, and what the agent cannot do. */
  public void doubts(List<BlindSpot> blindSpots, List<String> limitations) {
    List<String> reasons = blindSpots.stream().map(BlindSpot::reason).distinct().toList();
    if (!reasons.isEmpty() || !limitations.isEmpty()) {
      terminal.line("");
    }
    reasons.stream()
        .limit(MAX_DEVICES_NAMED)
        .forEach(reason -> terminal.paragraph(Span.of(Health.UNKNOWN), MARGIN, reason));
    if (reasons.size() > MAX_DEVICES_NAMED) {
      detail("", "and " + (reasons.size() - MAX_DEVICES_NAMED) + " more; see --output json");
    }
    limitations.forEach(limitation -> detail("note", limitation));
  }

  public void hardware(List<Gpu> gpus, List<Port> ports, Map<String, String> versions) {
    terminal.line("");
    detail("GPUs", Texts.tally(gpus.stream().map(NodeText::describe)));
    detail("Ports", Texts.tally(ports.stream().map(NodeText::describe)));
    if (!versions.isEmpty()) {
      detail(
          "Software",
          new TreeMap<>(versions)
              .entrySet().stream()
                  .map(entry -> entry.getKey() + " " + entry.getValue())
                  .collect(joining(", ")));
    }
  }

  public void requirements(List<Requirement> lines) {
    terminal.line("");
    if (lines.isEmpty()) {
      detail("Profile", "The profile is empty, so nothing was checked.");
      return;
    }
    terminal.table(
        "PROFILE NEEDED FOUND RESULT",
        lines.stream()
            .map(line ->
                List.of(
                    Span.plain(line.key()),
                    Span.plain(line.needed()),
                    Span.plain(line.found()),
                    new Span(
                        line.status().word(),
                        switch (line.status()) {
                          case MET -> Tone.GOOD;
                          case UNMET -> Tone.WARNING;
                          case UNKNOWN -> Tone.DOUBTFUL;
                        })))
            .toList());
  }

  public void steps(List<Step> steps) {
    for (Step step : steps) {
      detail(
          "",
          "$ "
              + step.command()
              + (step.succeeded()
                  ? ""
                  : step.exitCode() == null
                      ? " (did not finish)"
                      : " (exit " + step.exitCode() + ")"));
      step.output().lines().forEach(line -> detail("", line));
    }
  }

  public void detail(String label, String text) {
    terminal.paragraph(new Span(label, Tone.FAINT), MARGIN, text);
  }

  private static String describe(Gpu gpu) {
    return requireNonNullElse(gpu.model(), gpu.vendor().toUpperCase(Locale.ROOT) + " GPU")
        + (gpu.arch() == null ? "" : " (" + gpu.arch() + ")")
        + ("vfio-pci".equals(gpu.driver()) ? " passed to a VM" : "");
  }

  private static String describe(Port port) {
    return port.state()
        + (port.linkLayer() == null ? "" : " " + port.linkLayer())
        + (port.rateGbps() == null ? "" : " at " + port.rateGbps() + " Gb/s");
  }
}
