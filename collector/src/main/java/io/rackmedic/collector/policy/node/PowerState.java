package io.rackmedic.collector.policy.node;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.MachineIdentity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about the node's power.
 *
 * @param allowed whether its agent allowed a power cycle when it was last heard
 * @param silentAtOrder whether an operator has ordered one with the agent silent, as it still is
 * @param cycle how far the running repair has come, if that is a power cycle
 */
public record PowerState(boolean allowed, boolean silentAtOrder, @Nullable Cycle cycle)
    implements NodeState.Part {
  public static final PowerState NONE = new PowerState(false, false, null);

  /** Each is on disk before its work begins. They are stored by these names. */
  public enum Stage implements Word {
    CHECKING_BMC,
    ASKING_AGENT,
    SWITCHING,
    /** The switching did not end with the node seen on. */
    RESTORING
  }

  /**
   * A power cycle that is under way.
   *
   * @param epoch of the collector that began the stage
   * @param wasUp whether the agent was connected at the order
   * @param steps what has been done so far
   * @param problem why the node could not be seen to be on
   */
  public record Cycle(
      Stage stage,
      long epoch,
      Instant since,
      MachineIdentity identity,
      boolean wasUp,
      List<Step> steps,
      @Nullable String problem) {
    private static final int MAX_STEPS = 24;

    public Cycle in(Stage next, long byEpoch, Instant now) {
      return new Cycle(next, byEpoch, now, identity, wasUp, steps, problem);
    }

    /** The first steps stay, and the latest. */
    public Cycle after(List<Step> more) {
      var all = new ArrayList<>(steps);
      all.addAll(more);
      while (all.size() > MAX_STEPS) {
        all.remove(MAX_STEPS / 2);
      }
      return new Cycle(stage, epoch, since, identity, wasUp, List.copyOf(all), problem);
    }

    public Cycle withProblem(String why) {
      return new Cycle(stage, epoch, since, identity, wasUp, steps, why);
    }
  }

  public PowerState with(@Nullable Cycle other) {
    return new PowerState(allowed, silentAtOrder, other);
  }

  /** The agent has connected, and said whether it allows a power cycle. */
  public PowerState allowing(boolean other) {
    return new PowerState(other, false, cycle);
  }

  public PowerState ordered(boolean whileSilent) {
    return new PowerState(allowed, whileSilent, cycle);
  }

  /** Whether the node has to be switched on, or seen to be on, whatever else happens. */
  public boolean mayBeOff() {
    return cycle != null && (cycle.stage() == Stage.SWITCHING || cycle.stage() == Stage.RESTORING);
  }

  /** Why that has failed so far. */
  public Optional<String> problem() {
    return Optional.ofNullable(cycle).map(Cycle::problem);
  }
}
