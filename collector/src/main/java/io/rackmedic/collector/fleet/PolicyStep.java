package io.rackmedic.collector.fleet;

import io.rackmedic.collector.census.Census;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.store.NodeDocuments;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of one node's policy, once it has happened.
 *
 * @param viewBefore null for a node that is new
 * @param usedId the id that it gave to a treatment or a repair
 */
public record PolicyStep(
    Input input,
    NodeState before,
    @Nullable NodeView viewBefore,
    NodeState after,
    NodeView view,
    List<Effect> effects,
    @Nullable String usedId,
    boolean changedStored) {
  static PolicyStep of(
      Input input,
      NodeState before,
      @Nullable NodeView viewBefore,
      NodeState after,
      NodeView view,
      List<Effect> effects,
      String offeredId) {
    Treatment treatment = view.careOrNone().treatment();
    boolean used =
        (treatment != null && treatment.id().equals(offeredId))
            || effects.stream()
                .anyMatch(effect ->
                    effect instanceof Effect.Store(Repair repair) && repair.id().equals(offeredId));
    return new PolicyStep(
        input,
        before,
        viewBefore,
        after,
        view,
        effects,
        used ? offeredId : null,
        !NodeDocuments.of(after).equals(NodeDocuments.of(before)));
  }

  public String node() {
    return view.name();
  }

  /** Whether it did more than move the node's clocks. */
  public boolean changedAnything() {
    return changedStored || !effects.isEmpty() || NodeSnapshots.differBeyondClocks(before, after);
  }

  /** Whether the node has just been up for long enough to be in the census, or just no longer. */
  boolean crossedBootTime() {
    return isBooting(before) != isBooting(after);
  }

  private static boolean isBooting(NodeState node) {
    return NodeSnapshots.clocksOf(node).uptimeMillis() < Census.AFTER_BOOT.toMillis();
  }

  /** Whether a test may be able to move on because of it. */
  boolean concernsTests() {
    return effects.stream()
            .anyMatch(
                effect -> effect instanceof Effect.StartTest || effect instanceof Effect.StopTest)
        || (before.testUse().reservation() != null
            && (input instanceof Input.Heard
                || input instanceof Input.Disconnected
                || input instanceof Input.Observed));
  }

  public List<Decision> decisions() {
    if (input instanceof Input.Forgotten) {
      return List.of();
    }
    var tests = new ArrayList<TestRequest>();
    for (Effect effect : effects) {
      if (effect instanceof Effect.StartTest test) {
        tests.add(test.request());
      }
    }
    return Decision.between(viewBefore, view, tests);
  }
}
