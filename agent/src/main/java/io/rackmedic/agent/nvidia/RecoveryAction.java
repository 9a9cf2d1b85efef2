package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import org.jspecify.annotations.Nullable;

/** What the driver itself says that a GPU needs, through Xid 154 or NVML. */
public record RecoveryAction(Severity severity, String means, String advice, @Nullable Cure needs) {
  private RecoveryAction(Severity severity, String means, String advice) {
    this(severity, means, advice, severity == Severity.FAILED ? Cure.RESET : null);
  }

  public static RecoveryAction of(long number) {
    return switch ((int) Math.clamp(number, -1, 6)) {
      case 0 -> new RecoveryAction(Severity.INFO, "the driver needs no recovery", "Nothing.");
      case 1, 4 ->
          new RecoveryAction(
              Severity.FAILED,
              "the driver asks for a GPU reset",
              "Drain the node and reset the GPU.");
      case 2 ->
          new RecoveryAction(
              Severity.FAILED,
              "the driver asks for a reboot",
              "Drain the node and reboot it.",
              Cure.REBOOT);
      case 3 ->
          new RecoveryAction(
              Severity.FAILED,
              "the driver asks for peer-to-peer traffic to stop",
              "Drain the node. The driver then says whether a reset is needed.");
      case 5 ->
          new RecoveryAction(
              Severity.DEGRADED,
              "the driver asks for the IMEX domain to be recovered",
              "Restart nvidia-imex on the nodes of this NVLink domain.");
      default ->
          new RecoveryAction(
              Severity.DEGRADED,
              "the driver asks for a recovery that this version does not know",
              "See what 'nvidia-smi -q' shows as the GPU's recovery action.");
    };
  }

  void raise(CheckResult result, String gpu) {
    result.raise(
        new Finding(
                FindingKind.GPU_RECOVERY_NEEDED.word(),
                severity,
                gpu,
                null,
                means,
                advice,
                result.check())
            .needing(needs));
  }
}
