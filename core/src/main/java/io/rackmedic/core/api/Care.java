package io.rackmedic.core.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is being done about a node, and who else has a hand in it.
 *
 * @param away why its silence is expected
 * @param needsPerson why someone must act
 * @param testedFor who has it in a test now
 * @param declined the titles of the open faults for which an operator wants nothing done
 * @param scores by {@code flaps PORT}, {@code offences DEVICE} and {@code offences node}
 */
public record Care(
    @Nullable Treatment treatment,
    @Nullable Wait waitsFor,
    @Nullable Standing scheduler,
    @Nullable Incident incident,
    @Nullable String away,
    @Nullable String needsPerson,
    @Nullable Summons summons,
    @Nullable String testedFor,
    List<String> declined,
    Map<String, Double> scores) {
  public static final Care NONE =
      new Care(null, null, null, null, null, null, null, null, List.of(), Map.of());

  public boolean isOutOfService() {
    return treatment != null && treatment.keepsNodeOut();
  }
}
