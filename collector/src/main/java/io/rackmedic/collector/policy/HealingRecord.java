package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.node.Hold;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a node's treatments and its record as a patient.
 *
 * @param flaps by the identity of a port
 * @param offences by the identity of a part, or {@link #NODE}
 * @param parts the identity of each device that has one, which stays with it in another node
 * @param cures what has lately seemed to work, and so is not tried again
 * @param faults the open ones
 * @param leftAt when it said or was told that it would go down
 * @param bootUnexplained whether it has booted and has not yet been heard out on why
 * @param mayBeDrained whether its agent's last hello allowed that; absent until one is heard
 */
public record HealingRecord(
    @Nullable Treatment treatment,
    Map<String, Decay.Score> flaps,
    Map<String, Decay.Score> offences,
    Map<String, String> parts,
    List<Cured> cures,
    List<Fault> faults,
    @Nullable Instant leftAt,
    boolean bootUnexplained,
    @Nullable Hold localHold,
    @Nullable Boolean mayBeDrained) {
  static final String NODE = "node";
  static final HealingRecord NONE =
      new HealingRecord(
          null, Map.of(), Map.of(), Map.of(), List.of(), List.of(), null, false, null, null);

  /** The step after which a ladder's fault was gone. */
  public record Cured(String ladder, Set<String> parts, ActionType step, Instant at) {}

  public String identityOf(String device) {
    return parts.getOrDefault(device, device);
  }
}
