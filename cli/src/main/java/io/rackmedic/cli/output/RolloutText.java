package io.rackmedic.cli.output;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells of rollouts. */
public record RolloutText(Terminal terminal) {
  private static final int MARGIN = 11;
  private static final int MAX_GROUPS = 40;

  public void list(List<Rollout.Summary> newestFirst) {
    if (newestFirst.isEmpty()) {
      terminal.line("There has been no rollout.");
      return;
    }
    terminal.table(
        "ID STARTED NODES STATE PROGRESS",
        newestFirst.reversed().stream()
            .map(each ->
                Span.row(
                    each.id(),
                    FleetText.time(each.startedAt()),
                    Texts.clip(each.nodes(), 40),
                    each.state().word(),
                    each.counts().describe()))
            .toList());
  }

  public void rollout(Rollout rollout) {
    Rollout.Summary summary = rollout.summary();
    boolean planned = summary.state() == Rollout.State.PLANNED;
    terminal.line(
        new Span(
            planned
                ? "The plan for "
                    + Texts.count(summary.counts().total(), "node")
                    + ". Nothing was changed."
                : "Rollout %s is %s: %s."
                    .formatted(summary.id(), summary.state().word(), summary.counts().describe()),
            Tone.STRONG));
    field("Each node", Tone.PLAIN, summary.steps());
    field("Pace", Tone.PLAIN, summary.pace());
    if (!summary.note().isEmpty()) {
      field(
          summary.state() == Rollout.State.RUNNING || planned ? "Waits" : "Why",
          Tone.WARNING,
          summary.note());
    }
    terminal.line("");
    if (planned) {
      order(rollout.members());
    } else {
      members(rollout.members());
      nextStep(summary).ifPresent(hint -> field("Next", Tone.STRONG, hint));
    }
  }

  private void order(List<Rollout.Member> members) {
    terminal.line("The nodes, in the order in which they would be taken now:");
    groups(members.stream()).entrySet().stream()
        .limit(MAX_GROUPS)
        .forEach(group ->
            terminal.line(
                Hostlist.compress(group.getValue())
                    + ": "
                    + (group.getKey().isEmpty() ? "idle" : group.getKey())));
  }

  private void members(List<Rollout.Member> members) {
    for (Rollout.Status status :
        List.of(
            Rollout.Status.FAILED,
            Rollout.Status.UPGRADING,
            Rollout.Status.DRAINING,
            Rollout.Status.DONE,
            Rollout.Status.WAITING,
            Rollout.Status.LEFT_OUT)) {
      Map<String, List<String>> groups =
          groups(members.stream().filter(member -> member.status() == status));
      Tone tone =
          status == Rollout.Status.FAILED
              ? Tone.BAD
              : status == Rollout.Status.DONE ? Tone.GOOD : Tone.PLAIN;
      groups.entrySet().stream()
          .limit(MAX_GROUPS)
          .forEach(group ->
              field(
                  status.word(),
                  tone,
                  Hostlist.compress(group.getValue()) + after(group.getKey())));
      if (groups.size() > MAX_GROUPS) {
        field(status.word(), tone, "and more, which --output json lists");
      }
    }
  }

  private static Map<String, List<String>> groups(Stream<Rollout.Member> members) {
    return members.collect(
        Collectors.groupingBy(
            Rollout.Member::detail,
            LinkedHashMap::new,
            Collectors.mapping(Rollout.Member::node, Collectors.toList())));
  }

  private static Optional<String> nextStep(Rollout.Summary summary) {
    return switch (summary.state()) {
      case RUNNING ->
          Optional.of("'rackmedic rollout show " + summary.id() + " --wait' follows it.");
      case PAUSED -> Optional.of("'rackmedic rollout resume " + summary.id() + "' lets it go on.");
      case HALTED ->
          Optional.of(
              "'rackmedic history NODE' has the details. Mend the cause, 'rackmedic return'"
                  + " a node that is in quarantine, and run 'rackmedic rollout resume "
                  + summary.id()
                  + "'.");
      case PLANNED, CANCELLED, FINISHED -> Optional.empty();
    };
  }

  /** What the rollout and each node that has begun are at, by their names. */
  public static Map<String, String> news(Rollout rollout) {
    var news = new LinkedHashMap<String, String>();
    rollout.members().stream()
        .filter(member -> member.status() != Rollout.Status.WAITING)
        .forEach(
            member -> news.put(member.node(), member.status().word() + after(member.detail())));
    Rollout.Summary summary = rollout.summary();
    news.put(
        "rollout " + summary.id(),
        summary.counts().done()
            + " of "
            + summary.counts().total()
            + " done"
            + after(summary.note()));
    return news;
  }

  private static String after(String detail) {
    return detail.isEmpty() ? "" : ": " + detail;
  }

  private void field(String label, Tone tone, String text) {
    terminal.paragraph(new Span(label, tone), MARGIN, text);
  }
}
