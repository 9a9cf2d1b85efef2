package io.rackmedic.app;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestVerdict;
import java.util.Set;

/** Tells what happens in the demo, a line for each entry of its history. */
final class DemoNarration {
  private static final Set<String> QUIET =
      Set.of(HistoryEntry.Type.ENROLLED.word(), HistoryEntry.Type.TEST_STARTED.word());

  private DemoNarration() {}

  static void narrate(Terminal terminal, HistoryEntry entry) {
    Repair repair = entry.repair();
    Finding finding = entry.finding();
    if (repair != null && repair.outcome() != null) {
      tell(
          terminal,
          entry,
          Span.of(repair.outcome()),
          repair.action().type().isHarmless()
              ? repair.steps().stream().map(Step::command).collect(joining("; "))
                  + " ("
                  + repair.detail()
                  + ")"
              : repair.action().title() + " (" + repair.detail() + ")");
    } else if (repair != null) {
      tell(terminal, entry, Span.plain("ordered"), entry.summary());
    } else if (finding != null && entry.type().equals(HistoryEntry.Type.FINDING_RAISED.word())) {
      tell(
          terminal,
          entry,
          Span.of(finding.shownSeverity()),
          finding.title() + ": " + finding.evidence());
    } else if (finding != null) {
      tell(terminal, entry, new Span("cleared", Terminal.Tone.FAINT), finding.title());
    } else if (entry.test() != null
        ? entry.test().verdict() != TestVerdict.PASSED && !entry.test().wasLeftOut()
        : !QUIET.contains(entry.type())) {
      tell(
          terminal,
          entry,
          new Span(
              entry.type().replace("incident-joined", "incident").replace("test-ended", "tested"),
              Terminal.Tone.STRONG),
          entry.summary());
    }
  }

  private static void tell(Terminal terminal, HistoryEntry entry, Span what, String text) {
    terminal.line(
        new Span(
            FleetText.time(entry.at()).substring("yyyy-MM-dd ".length()) + "  ",
            Terminal.Tone.FAINT),
        Span.plain(entry.node()).padded(14),
        what.padded(15),
        Span.plain(text));
  }
}
