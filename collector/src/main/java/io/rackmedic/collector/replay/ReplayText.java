package io.rackmedic.collector.replay;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replay's report as a person reads it: the fleet first, and then node by node.
 *
 * @param inFull whether the nodes were named, so that nothing about them is left off
 */
public record ReplayText(Terminal terminal, ReplayReport report, boolean inFull) {
  private static final int MAX_LISTED = 20;
  private static final int MARGIN = 14;

  /** Differences that are alike. */
  private record Sort(String fault, String did, String would) {}

  public void print() {
    say(
        "Replayed "
            + Texts.count(report.nodes(), "node")
            + " from "
            + FleetText.time(report.from())
            + " to "
            + FleetText.time(report.until())
            + " ("
            + Durations.format(Duration.between(report.from(), report.until()))
            + "). Nothing was changed.");
    settings();
    verdict();
    totals();
    sorts();
    differences();
    agreed();
    gaps();
  }

  private void settings() {
    if (report.changedSettings().isEmpty()) {
      say("The settings are those that were in force.");
      return;
    }
    heading("Settings that differ from those in force");
    report
        .changedSettings()
        .forEach(setting ->
            terminal.paragraph(
                Span.plain(""),
                2,
                setting.key()
                    + ": "
                    + requireNonNullElse(setting.replayed(), "the default")
                    + " (was "
                    + requireNonNullElse(setting.recorded(), "the default")
                    + ")"));
  }

  private void verdict() {
    List<ReplayReport.Difference> differences = report.differences();
    terminal.line("");
    if (differences.isEmpty()) {
      say(
          report.agreed().isEmpty()
              ? "No decision differs. Nothing was drained, repaired or paged, and nothing would"
                  + " have been."
              : "No decision differs.");
      return;
    }
    say(
        "The replay decided otherwise "
            + (differences.size() == 1 ? "once" : differences.size() + " times")
            + ", on "
            + Texts.count(
                differences.stream().map(ReplayReport.Difference::node).distinct().count(), "node")
            + ". From a difference until that fault is over, the recording is no evidence of what"
            + " would have followed on the node. So the replay gives the first act and its plan,"
            + " and cannot say whether a repair would have worked.");
  }

  private void totals() {
    if (report.differences().isEmpty() && report.agreed().isEmpty()) {
      return;
    }
    terminal.line("");
    terminal.table(
        "NODES DID WOULD PLANNED",
        report.totals().stream()
            .map(total -> row(done(total.act()), total.did(), total.would(), total.planned()))
            .toList());
    if (report.totals().stream().anyMatch(total -> total.planned() > 0)) {
      say(
          "PLANNED counts the further nodes on which it was a later step of the plan, to be taken"
              + " if needed.");
    }
    if (report.rebootsNeedApproval()
        && report.totals().stream()
            .anyMatch(total -> total.act() == Decision.Act.REBOOT && total.planned() > 0)) {
      say("Each reboot would have waited for an approval, because treatments.reboots is off.");
    }
    if (report.differences().stream()
        .anyMatch(difference ->
            difference.wouldActs().contains(Decision.Act.DRAIN) && !difference.jobs().isEmpty())) {
      say(
          "A drain keeps new jobs away. Repairs that would harm a job wait until the node has"
              + " none.");
    }
  }

  private void sorts() {
    if (report.differences().size() < 2) {
      return;
    }
    Map<Sort, List<ReplayReport.Difference>> sorts =
        report.differences().stream()
            .collect(
                Collectors.groupingBy(
                    difference ->
                        new Sort(
                            difference.faults().isEmpty()
                                ? "none"
                                : kindOf(difference.faults().getFirst()),
                            briefly(difference.didActs(), difference.did()),
                            briefly(difference.wouldActs(), difference.would())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    heading("Differences by fault");
    terminal.table(
        "FAULT TIMES WITH-JOBS DID WOULD",
        sorts.entrySet().stream()
            .sorted(Comparator.comparingInt(sort -> -sort.getValue().size()))
            .map(sort ->
                row(
                    sort.getKey().fault(),
                    sort.getValue().size(),
                    sort.getValue().stream()
                        .filter(difference -> !difference.jobs().isEmpty())
                        .count(),
                    sort.getKey().did(),
                    sort.getKey().would()))
            .toList());
  }

  private static String kindOf(Finding.Key fault) {
    return fault.kind() + (fault.code() == null ? "" : " " + fault.code());
  }

  private void differences() {
    for (ReplayReport.Difference difference : latest(report.differences())) {
      heading(difference.node() + " at " + FleetText.time(difference.at()));
      labelled(
          "Faults", difference.faults().stream().map(Finding.Key::title).collect(joining(", ")));
      labelled("Jobs", String.join(", ", difference.jobs()));
      labelled("Did", difference.did());
      labelled(
          "Would have",
          !difference.wouldActs().isEmpty()
              ? difference.would()
              : difference.waitsFor() == null
                  ? "done nothing"
                  : "waited: " + difference.waitsFor());
      labelled("Its plan", difference.plan());
      labelled(
          "Did later",
          difference.afterwards().stream()
              .map(event ->
                  event.summary()
                      + " after "
                      + Durations.format(Duration.between(difference.at(), event.at())))
              .collect(joining("; ")));
      labelled(
          "No evidence",
          difference.followedAgainAt() == null
              ? "from here to the end of the replay"
              : "from here until "
                  + FleetText.time(difference.followedAgainAt())
                  + ", when the replay took the node up again");
    }
    more(report.differences().size(), "earlier difference");
  }

  private void agreed() {
    if (report.agreed().isEmpty()) {
      return;
    }
    heading("Decided the same");
    terminal.table(
        "TIME NODE DECISION JOBS",
        latest(report.agreed()).stream()
            .map(event ->
                row(
                    FleetText.time(event.at()),
                    event.node(),
                    event.summary(),
                    Texts.clip(String.join(", ", event.jobs()), 40)))
            .toList());
    more(report.agreed().size(), "earlier decision");
  }

  private void gaps() {
    if (!report.gaps().isEmpty()) {
      heading("Not replayed");
      for (ReplayReport.Gap gap : latest(report.gaps())) {
        terminal.paragraph(
            Span.plain(""),
            2,
            requireNonNullElse(gap.node(), "The whole fleet")
                + ", from "
                + FleetText.time(gap.from())
                + " to "
                + (gap.until() == null ? "the end" : FleetText.time(gap.until()))
                + ": "
                + gap.reason()
                + ".");
      }
      more(report.gaps().size(), "earlier gap");
    }
    if (report.leftOff() > 0) {
      terminal.line("");
      say(
          "The totals are whole, but the lists lack "
              + Texts.count(report.leftOff(), "item")
              + ". Name some nodes, or ask for a shorter range.");
    }
  }

  private <T> List<T> latest(List<T> all) {
    return inFull ? all : all.subList(Math.max(0, all.size() - MAX_LISTED), all.size());
  }

  private void more(int all, String noun) {
    if (!inFull && all > MAX_LISTED) {
      terminal.line("");
      say(
          "Not shown: "
              + Texts.count(all - MAX_LISTED, noun)
              + ". Name the nodes, or add '--output json', to see all.");
    }
  }

  /** Without the names of devices, by which no two differences would be alike. */
  private static String briefly(List<Decision.Act> acts, String inWords) {
    return acts.contains(Decision.Act.REPAIR) || acts.size() > 1
        ? acts.stream().map(ReplayText::done).distinct().collect(joining(", "))
        : inWords;
  }

  private static String done(Decision.Act act) {
    return switch (act) {
      case DRAIN -> "drained";
      case REPAIR -> "repaired";
      case REBOOT -> "rebooted";
      case TEST -> "tested";
      case RETURN -> "returned";
      case QUARANTINE -> "quarantined";
      case PAGE -> "paged";
    };
  }

  private static List<Span> row(Object... cells) {
    return Stream.of(cells).map(cell -> Span.plain(cell.toString())).toList();
  }

  private void heading(String text) {
    terminal.line("");
    terminal.line(new Span(text, Tone.STRONG));
  }

  private void labelled(String label, @Nullable String text) {
    if (text != null && !text.isEmpty()) {
      terminal.paragraph(new Span("  " + label, Tone.FAINT), MARGIN, text);
    }
  }

  private void say(String text) {
    terminal.paragraph(Span.plain(""), 0, text);
  }
}
