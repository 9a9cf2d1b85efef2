package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some kernel message means.
 *
 * @param count it is info until it has come this often within {@code window}
 * @param lasts how long after the last such message it may clear
 * @param live its severity on a running node, where that is lower; info if another check has the
 *     facts
 * @param selfHealing whether a later recovery counts in a saved log too
 * @param unlessSeen the id of a message that explains this one away
 * @param unlessFailed the starts of the ids of failures that this one is a mere symptom of
 */
record LogRule(
    FindingKind kind,
    Severity severity,
    String means,
    String advice,
    int count,
    Duration window,
    Until until,
    Duration lasts,
    @Nullable Severity live,
    boolean selfHealing,
    @Nullable String unlessSeen,
    List<String> unlessFailed,
    @Nullable Cure needs) {
  static final Duration DEFAULT_DURATION = Duration.ofHours(1);

  /** Whether resetting the device can put an end to it. */
  boolean endsWithReset() {
    return needs == Cure.RESET
        || until == Until.ADAPTER_WORKS
        || kind == FindingKind.GPU_RESET_NEEDED;
  }

  boolean isSymptomOf(String id) {
    return LogPattern.startsWithAny(id, unlessFailed);
  }

  /** What a running node needs to clear it. A reboot, or a message that mends it, always does. */
  enum Until implements Word {
    /** Only that {@code lasts} has passed. */
    AGED,
    /** That, and NVML reads the GPU as working. */
    GPU_WORKS,
    /** That, and the AMD GPU's sensors answer. */
    AMD_GPU_WORKS,
    /** That, and the adapter has an active port. */
    ADAPTER_WORKS,
    /** Only that the host's own NVML starts. */
    NVML_WORKS,
    /** That {@code lasts} has passed, and NVML says no recovery is needed. */
    NO_RECOVERY_NEEDED,
    /** Nothing, unless {@code lasts} had already passed when the agent first read the message. */
    REPAIRED,
    REBOOT
  }
}
