package io.rackmedic.cli.client;

import io.rackmedic.cli.output.RolloutText;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import picocli.CommandLine.Option;

/** A command that shows a rollout, and can follow it to its end. */
abstract class RolloutFollower extends ClientCommand {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  /** For a collector to restart or be replaced. */
  private static final int MAX_FAILED_POLLS = 900;

  @Option(
      names = "--wait",
      description =
          "Show the progress until the rollout ends, halts or is paused. Exits 1 unless every node"
              + " is done. Ctrl-C stops the display, not the work.")
  boolean follow;

  final int show(Rollout first) throws InterruptedException {
    boolean follows = follow && first.summary().state() != Rollout.State.PLANNED;
    Rollout last = follows ? awaitRest(first) : first;
    output.print(last, terminal -> new RolloutText(terminal).rollout(last));
    Rollout.Counts counts = last.summary().counts();
    return follows && counts.done() < counts.total() ? 1 : 0;
  }

  private Rollout awaitRest(Rollout first) throws InterruptedException {
    var changes = new StateChanges(standardError());
    Rollout latest = first;
    for (int failures = 0; isMoving(latest.summary()); ) {
      RolloutText.news(latest).forEach(changes::show);
      Thread.sleep(POLL_INTERVAL);
      try {
        latest = api.get("rollouts/" + ApiClient.encode(first.summary().id()), Rollout.class);
        failures = 0;
      } catch (UnavailableException e) {
        if (++failures > MAX_FAILED_POLLS) {
          throw e;
        }
      }
    }
    return latest;
  }

  private static boolean isMoving(Rollout.Summary rollout) {
    return rollout.endedAt() == null
        && (rollout.state() == Rollout.State.RUNNING
            || rollout.state() == Rollout.State.CANCELLED
            || rollout.counts().upgrading() > 0);
  }
}
