package io.rackmedic.cli.client;

import io.rackmedic.cli.output.RolloutText;
import io.rackmedic.core.api.Rollout;
import java.time.Duration;
import picocli.CommandLine.Option;

/** A command that shows a rollout, and can follow it to its end. */
abstract class RolloutFollower extends ClientCommand {
  /** Long enough for a collector to restart or be replaced. */
  private static final Polling POLLING = new Polling(Duration.ofSeconds(2), 900);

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
    while (isMoving(latest.summary())) {
      RolloutText.news(latest).forEach(changes::show);
      latest =
          POLLING.next(
              () -> api.get("rollouts/" + ApiClient.encode(first.summary().id()), Rollout.class));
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
