package io.rackmedic.collector.policy.node;

import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.WaitingRepair;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the node's treatment and its remedies wait for.
 *
 * @param needsPerson whether the treatment will wait until someone acts
 * @param excusedUntil when the treatment last had a good reason to stand still
 */
public record Waits(
    @Nullable Blocker treatment,
    boolean needsPerson,
    Instant excusedUntil,
    List<BlockedRemedy> remedies)
    implements NodeState.Part {

  /** A remedy that a guard holds back. */
  public record BlockedRemedy(Action action, Blocker blocker) {
    public WaitingRepair view() {
      return new WaitingRepair(action, blocker.reason().word(), blocker.text(), blocker.plan());
    }
  }

  public Waits with(@Nullable Blocker blocker, boolean needsPerson) {
    return new Waits(blocker, needsPerson, excusedUntil, remedies);
  }

  public Waits with(List<BlockedRemedy> others) {
    return new Waits(treatment, needsPerson, excusedUntil, others);
  }

  public Waits excusedAt(Instant now) {
    return new Waits(treatment, needsPerson, now, remedies);
  }

  public boolean isForApproval() {
    return treatment != null && treatment.plan() != null;
  }

  public boolean isFor(Blocker.Reason reason) {
    return treatment != null && treatment.reason() == reason;
  }
}
