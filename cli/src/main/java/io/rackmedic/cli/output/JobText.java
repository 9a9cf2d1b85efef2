package io.rackmedic.cli.output;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.job.JobRun;
import java.time.Instant;
import java.util.List;

/** A job's report, and what its log says, for a person. */
public record JobText(Terminal terminal) {
  private static final int MARGIN = 12;
  private static final int MAX_ROWS = 30;
  private static final int MAX_SUSPECTS = 10;

  /** The verdict comes last, so that it is next to the prompt. */
  public void report(JobReport report) {
    report.runs().forEach(run -> terminal.paragraph(Span.plain(""), 0, describe(run)));
    if (!report.events().isEmpty()) {
      terminal.line("");
      terminal.table(
          "NODE FROM UNTIL SEVERITY WHAT",
          report.events().stream().limit(MAX_ROWS).map(JobText::row).toList());
      more(report.events().size() - MAX_ROWS);
    }
    if (report.log() != null) {
      new LogVerdictText(terminal).tell(report.log());
    }
    if (!report.notes().isEmpty()) {
      terminal.line("");
      report
          .notes()
          .forEach(note -> terminal.paragraph(new Span("note", Tone.FAINT), MARGIN, note));
    }
    if (!report.suspects().isEmpty()) {
      terminal.line("");
      report.suspects().stream().limit(MAX_SUSPECTS).forEach(this::suspect);
      more(report.suspects().size() - MAX_SUSPECTS);
    }
    terminal.line("");
    terminal.paragraph(new Span("verdict", toneOf(report.verdict())), MARGIN, report.summary());
  }

  private static String describe(JobRun run) {
    String start = FleetText.time(run.startedAt());
    Instant end = run.endedAt();
    String outcome =
        switch (run.state()) {
          case RUNNING -> "";
          case COMPLETED -> ", and completed";
          case FAILED -> ", and failed";
          case NODE_FAILED -> ", and the scheduler lost a node";
          case OUT_OF_MEMORY -> ", and ran out of the host's memory";
          case TIMED_OUT -> ", and reached its time limit";
          case CANCELLED -> ", and was cancelled";
          case ENDED -> " at the latest, and was requeued or removed";
        };
    return "Job "
        + run.id()
        + " of "
        + run.user()
        + (end == null
            ? " has been running on " + run.nodes() + " since " + start
            : " ran on " + run.nodes() + " from " + start + " to " + FleetText.time(end))
        + outcome
        + ".";
  }

  private static List<Span> row(JobReport.Event event) {
    Instant from = event.from();
    Instant until = event.until();
    return List.of(
        Span.plain(event.node()),
        Span.plain(from == null ? "earlier" : FleetText.time(from)),
        Span.plain(until == null ? "still open" : until.equals(from) ? "" : FleetText.time(until)),
        Span.of(event.severity()),
        Span.plain(event.text()));
  }

  private void suspect(JobReport.Suspect suspect) {
    terminal.paragraph(
        new Span(suspect.confidence().word(), Tone.STRONG),
        MARGIN,
        suspect.node() + ": " + String.join(" ", suspect.evidence()));
  }

  private void more(int left) {
    if (left > 0) {
      terminal.line("There are " + left + " more in --output json.");
    }
  }

  private static Tone toneOf(JobReport.Verdict verdict) {
    return switch (verdict) {
      case HARDWARE_FAULT -> Tone.BAD;
      case HARDWARE_SUSPECTED, HUNG -> Tone.WARNING;
      case UNKNOWN -> Tone.DOUBTFUL;
      case NO_SIGN -> Tone.GOOD;
    };
  }
}
