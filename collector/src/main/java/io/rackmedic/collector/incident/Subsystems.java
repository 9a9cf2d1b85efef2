package io.rackmedic.collector.incident;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.regex.Pattern;

/** Which driver or fabric could be behind a fault. */
final class Subsystems {
  // A hang names the port or GPU that was being read, or else the agent's source.
  private static final Pattern RDMA_READ = Pattern.compile("rdma.*|ipoib|.+/[0-9]+");
  private static final Pattern GPU_READ =
      Pattern.compile("nvidia.*|nvml|amd.*|\\p{XDigit}+:[\\p{XDigit}:.]+");

  private Subsystems() {}

  /** Whether a GPU's driver could be its cause. */
  static boolean isOfGpus(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG)
        ? GPU_READ.matcher(fault.device()).matches()
        : !isRdma(fault) && !isOf(fault, FindingKind.Subsystem.HOST);
  }

  /** Whether it is about a port, an adapter or their driver. */
  static boolean isRdma(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG)
        ? RDMA_READ.matcher(fault.device()).matches()
        : isOf(fault, FindingKind.Subsystem.RDMA);
  }

  private static boolean isOf(Finding fault, FindingKind.Subsystem subsystem) {
    return fault.isOfAKind(kind -> kind.subsystem() == subsystem);
  }
}
