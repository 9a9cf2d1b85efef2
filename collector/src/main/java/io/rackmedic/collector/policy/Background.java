package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Incident;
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
 * @param onsets when each open fault was first heard of, by its title: a dead switch may be heard
 *     of late
 * @param rejected the titles of the open faults for which an operator wants nothing done
 * @param setAside the incident of hangs that it left for its present one, and may go back to
 * @param leftAt when it said or was told that it would go down
 * @param bootUnexplained whether it has booted and has not yet been heard out on why
 */
public record Background(
    @Nullable Treatment treatment,
    Map<String, Decay.Score> flaps,
    Map<String, Decay.Score> offences,
    Map<String, String> parts,
    List<Cured> cures,
    Map<String, Instant> onsets,
    Set<String> rejected,
    @Nullable Incident incident,
    @Nullable Incident setAside,
    @Nullable Instant leftAt,
    boolean bootUnexplained,
    @Nullable Hold localHold) {
  static final String NODE = "node";
  static final Background NONE =
      new Background(
          null, Map.of(), Map.of(), Map.of(), List.of(), Map.of(), Set.of(), null, null, null,
          false, null);

  /** The step after which a ladder's fault was gone. */
  public record Cured(String ladder, Set<String> parts, ActionType step, Instant at) {}

  public String identityOf(String device) {
    return parts.getOrDefault(device, device);
  }
}
