package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.job.LogVerdict;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells what a job's log says, the same way in every command. */
public record LogVerdictText(Terminal terminal) {
  private static final int WITNESSES_NAMED = 4;

  public void tell(LogVerdict verdict) {
    var text = new NodeText(terminal);
    terminal.line("");
    text.detail(
        "at fault",
        switch (verdict.blame()) {
              case NODE -> "A node.";
              case JOB -> "The job.";
              case SET_UP -> "The set-up.";
              case NOBODY -> "Nobody.";
              case UNKNOWN -> "The text cannot tell.";
            }
            + " "
            + verdict.summary());
    LogVerdict.Witness cause = verdict.cause();
    if (cause != null) {
      text.detail("first", placeOf(cause) + ": " + cause.text());
    }
    List<LogVerdict.Witness> witnesses = verdict.witnesses();
    if (!witnesses.isEmpty()) {
      int unnamed = witnesses.size() - WITNESSES_NAMED;
      text.detail(
          "witnesses",
          witnesses.stream()
                  .limit(WITNESSES_NAMED)
                  .map(LogVerdictText::placeOf)
                  .collect(joining("; "))
              + (unnamed > 0 ? "; and more in --output json" : ""));
    }
    text.detail("next", verdict.next());
  }

  private static String placeOf(LogVerdict.Witness error) {
    return Stream.of(
            error.file(),
            "line " + error.line(),
            error.host(),
            error.rank() == null ? null : "rank " + error.rank(),
            error.gpu() == null ? null : "GPU " + error.gpu(),
            error.port(),
            error.peer() == null ? null : "peer " + error.peer())
        .filter(Objects::nonNull)
        .collect(joining(", "));
  }
}
