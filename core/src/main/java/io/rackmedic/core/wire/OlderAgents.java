package io.rackmedic.core.wire;

import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.util.List;

/**
 * Gives a status to the findings of an agent that sends none. Such an agent shows a status only in
 * the evidence, in words that can no longer change.
 */
public final class OlderAgents {
  private static final List<String> GRACES =
      List.of(
          "(normal so soon after boot)",
          "(normal so soon after a repair)",
          "(the node is still booting)");
  private static final String IGNORED = "(ignored by the node's settings)";

  private OlderAgents() {}

  public static Finding withStatus(Finding reported, List<Finding> known) {
    if (reported.severity().isFault()) {
      // Whenever it cannot ask NVML, it raises again a log message that it had seen to be over.
      return known.stream()
          .filter(before ->
              before.key().equals(reported.key())
                  && before.isFromKernelLog()
                  && !before.isOpenFault()
                  && before.status() != FaultStatus.IN_GRACE
                  && before.status() != FaultStatus.IGNORED
                  && before.evidence().startsWith(reported.evidence() + " ("))
          .findFirst()
          .orElse(reported);
    }
    if (GRACES.stream().anyMatch(reported.evidence()::endsWith)) {
      // It does not say how bad the fault would be, so no node is given back with it.
      return new Finding(
              reported.kind(),
              Severity.FAILED,
              reported.device(),
              reported.code(),
              reported.evidence(),
              reported.advice(),
              reported.check())
          .withStatus(FaultStatus.IN_GRACE);
    }
    return reported.evidence().endsWith(IGNORED)
        ? reported.withStatus(FaultStatus.IGNORED)
        : reported;
  }
}
