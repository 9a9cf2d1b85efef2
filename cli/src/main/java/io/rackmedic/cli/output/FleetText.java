package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.core.api.Accepted;
import io.rackmedic.core.api.Advice;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Released;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Shares;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells what the collector knows: the fleet, a node, its history and repairs. */
public final class FleetText {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
          .withZone(ZoneId.systemDefault());
  private static final List<Health> WORST_FIRST =
      List.of(Health.FAILED, Health.DEGRADED, Health.UNKNOWN, Health.HEALTHY);

  private final Terminal terminal;
  private final NodeText text;
  private final Instant now;

  public FleetText(Terminal terminal, Instant now) {
    this.terminal = terminal;
    this.text = new NodeText(terminal);
    this.now = now;
  }

  public static String time(Instant at) {
    return TIME.format(at);
  }

  public static String automation(AutomationSwitch state) {
    return "Automation is "
        + (state.stopped() ? "stopped" : "running")
        + (state.since() == null ? "" : ", since " + time(state.since()) + " by " + state.author())
        + (state.reason() == null || state.reason().isEmpty() ? "." : ": " + state.reason());
  }

  /** What keeps Rackmedic from acting on any node, and so shows in no node's row. */
  public void warnOfFleetTroubles(Overview overview) {
    if (!overview.storeUp()) {
      warn(
          "database",
          "The collector cannot write to its database. Nothing is repaired until it can.");
    }
    if (Boolean.FALSE.equals(overview.schedulerUp())) {
      warn(
          "scheduler",
          "The scheduler does not answer. Nothing is drained or repaired until it does. The"
              + " collector's log has the error.");
    }
    if (overview.automation().stopped()) {
      warn("stopped", automation(overview.automation()));
    }
  }

  private void warn(String label, String warning) {
    terminal.line("");
    terminal.paragraph(new Span(label, Tone.WARNING), NodeText.MARGIN, warning);
  }

  public void warnOfMissingAgents(String hostlist) {
    warn(
        "no agent",
        "These nodes are in the scheduler, but have no agent: "
            + hostlist
            + ". Install the agent there, or list them under nodesWithoutAgent in the collector's"
            + " settings.");
  }

  public void accepted(Accepted answer) {
    answer
        .accepted()
        .forEach((node, faults) -> {
          if (faults.isEmpty()) {
            terminal.line(
                node
                    + ": it had no fault that can be accepted. Its present hardware now counts as"
                    + " normal.");
          }
          faults.forEach(fault -> terminal.line(node + ": accepted " + fault.title()));
        });
  }

  /** A hold that many nodes have is told once. */
  public void released(Released answer) {
    fleet(answer.nodes());
    tellHolds("ended", answer.ended(), _ -> "");
    if (answer.ended().values().stream().allMatch(List::isEmpty)) {
      terminal.line("No hold was ended.");
    }
    tellHolds(
        "still held",
        answer.nodes().stream().collect(Collectors.toMap(NodeView::name, NodeView::allHolds)),
        hold ->
            hold.onNode()
                ? " Only --here on the node ends it."
                : " To end it, give --hold " + hold.id() + ".");
  }

  private void tellHolds(
      String label, Map<String, List<HoldView>> byNode, Function<HoldView, String> hint) {
    var nodes = new LinkedHashMap<HoldView, List<String>>();
    new TreeMap<>(byNode)
        .forEach((node, holds) ->
            holds.forEach(hold -> nodes.computeIfAbsent(hold, _ -> new ArrayList<>()).add(node)));
    nodes.forEach((hold, names) ->
        warn(
            label,
            "%s, by %s until %s: %s.%s"
                .formatted(
                    Hostlist.compress(names),
                    hold.author(),
                    time(hold.until()),
                    hold.reason(),
                    hint.apply(hold))));
  }

  public void fleet(List<NodeView> nodes) {
    if (nodes.isEmpty()) {
      terminal.line("No node has joined yet. Start 'rackmedic agent' on one.");
      return;
    }
    terminal.table(
        "NODE HEALTH AGENT GPUS PORTS NOTES",
        nodes.stream()
            .sorted(
                Comparator.comparing((NodeView node) -> node.careOrNone().needsPerson() == null)
                    .thenComparingInt(node -> WORST_FIRST.indexOf(node.health()))
                    .thenComparing(NodeView::name))
            .map(this::row)
            .toList());
    terminal.line("");
    Map<Health, Long> counts =
        nodes.stream().collect(Collectors.groupingBy(NodeView::health, Collectors.counting()));
    terminal.line(
        Texts.count(nodes.size(), "node")
            + ": "
            + WORST_FIRST.stream()
                .filter(counts::containsKey)
                .map(health -> counts.get(health) + " " + health.word())
                .collect(joining(", ")));
  }

  private List<Span> row(NodeView node) {
    long active = node.ports().stream().filter(Port::isActive).count();
    return List.of(
        Span.plain(name(node)),
        Span.of(node.health()),
        agent(node),
        Span.plain(node.gpus().isEmpty() ? "-" : Integer.toString(node.gpus().size())),
        Span.plain(
            node.ports().isEmpty()
                ? "-"
                : (node.up() ? Long.toString(active) : "?") + "/" + node.ports().size()),
        Span.plain(NodeNotes.of(node)));
  }

  private static String name(NodeView node) {
    return node.name() + (node.simulated() ? " (simulated)" : "");
  }

  private Span agent(NodeView node) {
    if (!node.up() && node.careOrNone().away() != null) {
      return new Span("away", Tone.FAINT);
    }
    return node.up()
        ? Span.plain("up")
        : new Span(
            "silent " + Durations.format(Duration.between(node.lastReport(), now)), Tone.WARNING);
  }

  public void node(NodeView node) {
    terminal.line(
        new Span(name(node) + ": ", Tone.STRONG),
        Span.of(node.health()),
        Span.plain(", agent "),
        agent(node));
    text.findings(node.findings(), finding -> Advice.of(finding, node.careOrNone().treatment()));
    text.doubts(node.blindSpots(), node.limitations());
    text.hardware(node.gpus(), node.ports(), node.versions());
    node.tests().stream()
        .collect(Collectors.groupingBy(TestResult::test, TreeMap::new, Collectors.toList()))
        .forEach((kind, results) ->
            text.detail(
                "Tested",
                kind
                    + ": "
                    + Texts.tally(results.stream().map(result -> result.verdict().word()))
                    + Optional.ofNullable(results.getFirst().at())
                        .map(at -> ", last at " + time(at))
                        .orElse("")));
    node.allHolds().forEach(hold -> text.detail("Hold", describe(hold)));
    Remediation care = node.careOrNone();
    if (care.treatment() != null) {
      text.detail(
          "Treatment",
          (care.waitsForJobs()
                  ? "Waiting for an idle node, on"
                  : "Phase '" + care.treatment().phase().word() + "' of")
              + " the ladder '"
              + care.treatment().ladder()
              + "'"
              + (care.waitsFor() == null ? "" : ": " + care.waitsFor().reason())
              + ". See 'rackmedic explain "
              + node.name()
              + "'.");
    }
    if (care.treatment() != null && care.treatment().acknowledgedBy() != null) {
      text.detail("Kept out", care.treatment().acknowledgement() + ".");
    }
    if (care.ticket() != null) {
      text.detail("Ticket", care.ticket().number());
    }
    care.incidents().forEach(incident -> text.detail("Incident", incident.describe()));
    if (care.isUnscheduled()) {
      text.detail(
          "Scheduler", "The scheduler has no node of this name, so Rackmedic cannot drain it.");
    }
    if (care.scheduler() != null && care.scheduler().foreign() != null) {
      text.detail("Scheduler", care.scheduler().foreign());
    }
    if (node.repair() != null) {
      text.detail("Repairing", node.repair().action().title());
    }
    node.waiting()
        .forEach(
            waiting -> text.detail("Waiting", waiting.action().title() + ": " + waiting.reason()));
    if (node.stateId() != null) {
      text.detail("State id", node.stateId());
    }
  }

  private static String describe(HoldView hold) {
    String which =
        hold.onNode() ? " (set on the node)" : hold.id().isEmpty() ? "" : " (id " + hold.id() + ")";
    return "by " + hold.author() + " until " + time(hold.until()) + ": " + hold.reason() + which;
  }

  /** Oldest first, so that the latest is next to the prompt. */
  public void history(List<HistoryEntry> newestFirst, boolean withNodes) {
    int nameWidth =
        newestFirst.stream().mapToInt(entry -> entry.node().length() + 2).max().orElse(0);
    for (HistoryEntry entry : newestFirst.reversed()) {
      terminal.line(
          new Span(time(entry.at()) + "  ", Tone.FAINT),
          withNodes ? Span.plain(entry.node()).padded(nameWidth) : Span.plain(""),
          Span.plain(entry.type()).padded(17),
          Span.plain(
              entry.summary()
                  + (entry.jobs().isEmpty()
                      ? ""
                      : " [jobs: " + Texts.clip(String.join(", ", entry.jobs()), 200) + "]")));
      if (entry.repair() != null) {
        text.steps(entry.repair().steps());
      }
    }
  }

  public void repairs(List<Repair> newestFirst) {
    if (newestFirst.isEmpty()) {
      terminal.line("No repair has been ordered.");
      return;
    }
    terminal.table(
        "ORDERED NODE ACTION OUTCOME DETAIL",
        newestFirst.reversed().stream()
            .map(repair ->
                List.of(
                    Span.plain(time(repair.orderedAt())),
                    Span.plain(repair.node()),
                    Span.plain(repair.action().title()),
                    repair.outcome() == null ? Span.plain("under way") : Span.of(repair.outcome()),
                    Span.plain(repair.detail())))
            .toList());
  }

  public void successRates(List<SuccessRate> rates) {
    terminal.table(
        "ACTION ATTEMPTS REPAIRED RATE REFUSED",
        rates.stream()
            .map(rate ->
                Span.row(
                    rate.action(),
                    Long.toString(rate.attempts()),
                    Long.toString(rate.repaired()),
                    rate.rate() == null ? "-" : Shares.format(rate.rate()),
                    Long.toString(rate.refused())))
            .toList());
  }
}
