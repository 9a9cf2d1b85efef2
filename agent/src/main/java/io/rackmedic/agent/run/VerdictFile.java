package io.rackmedic.agent.run;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The line that Slurm's prolog and health check read: a word, the uptime in seconds until which it
 * holds, and a reason. A bad word must be renewed, so that a dead agent blocks no job.
 */
final class VerdictFile {
  private static final Logger LOG = Logger.getLogger(VerdictFile.class.getName());
  private static final Duration HOLDS_FOR = Duration.ofSeconds(30);
  private static final Duration RENEWED_AFTER = Duration.ofSeconds(10);

  /** The first word of the line. The scripts in deploy/slurm read it. */
  private enum State implements Word {
    OK,
    BUSY,
    DRAIN,
    FAILED
  }

  private record Verdict(State state, String reason) {}

  private final HostControl control;
  private @Nullable Verdict written;
  private Duration writtenAt = Duration.ZERO;
  private boolean failing;

  VerdictFile(HostControl control) {
    this.control = control;
  }

  /**
   * A test is no reason to fail a prolog, which would drain the node: it gives way to the job.
   *
   * @param failure has a word of its own, on which the health check does not drain: the collector
   *     would lift a drain in its name that it has not made
   */
  void update(
      Optional<String> disruption,
      Optional<String> drain,
      Optional<String> failure,
      Duration uptime) {
    State state =
        disruption.isPresent()
            ? State.BUSY
            : drain.isPresent() ? State.DRAIN : failure.isPresent() ? State.FAILED : State.OK;
    String reason = Texts.printable(disruption.or(() -> drain).or(() -> failure).orElse(""));
    var verdict = new Verdict(state, reason);
    if (!control.isPrivileged()
        || (verdict.equals(written)
            && (state == State.OK || uptime.minus(writtenAt).compareTo(RENEWED_AFTER) < 0))) {
      return;
    }
    try {
      control.publish(
          "verdict",
          (state.word() + " " + uptime.plus(HOLDS_FOR).toSeconds() + " " + reason).strip() + "\n");
      written = verdict;
      writtenAt = uptime;
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warning("Cannot write the verdict for Slurm's prolog: " + Texts.reason(e));
      }
      failing = true;
    }
  }
}
