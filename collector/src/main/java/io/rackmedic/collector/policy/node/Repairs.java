package io.rackmedic.collector.policy.node;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Repair;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The repair that is under way, and what is remembered of earlier ones.
 *
 * @param attempts the recent repairs, which the limits count
 * @param cures what has lately seemed to work, and so is not tried again
 */
public record Repairs(
    @Nullable Repair running, List<Attempt> attempts, List<Cure> cures, @Nullable Approval approval)
    implements NodeState.Part {

  /** A repair that has ended. Equal actions have equal titles. */
  public record Attempt(String title, boolean disruptive, Outcome outcome, Instant endedAt) {
    public boolean wasRefused() {
      return outcome == Outcome.REFUSED;
    }
  }

  /** The step after which a ladder's fault was gone from these parts. */
  public record Cure(String ladder, Set<String> parts, ActionType step, Instant at) {}

  /** An operator's leave to carry out the plan of one remedy once. */
  public record Approval(String plan, Instant until) {}

  public Repairs withRunning(@Nullable Repair repair) {
    return new Repairs(repair, attempts, cures, approval);
  }

  public Repairs withAttempts(List<Attempt> others) {
    return new Repairs(running, others, cures, approval);
  }

  public Repairs withCures(List<Cure> others) {
    return new Repairs(running, attempts, others, approval);
  }

  public Repairs withApproval(@Nullable Approval other) {
    return new Repairs(running, attempts, cures, other);
  }

  public Stream<Attempt> attemptsAt(Action action) {
    return attempts.stream().filter(attempt -> attempt.title().equals(action.title()));
  }
}
