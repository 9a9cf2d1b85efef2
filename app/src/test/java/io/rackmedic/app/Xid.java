package io.rackmedic.app;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.simulator.SimulatedFleet;
import java.time.Duration;

/** Xids as NVIDIA's driver logs them. */
public final class Xid {
  private static final String FIRST_GPU = SimulatedGpus.address(0);

  private Xid() {}

  /** Logs one for the third GPU of each of these simulated nodes. */
  static void logOn(SimulatedFleet fleet, int code, String process, int... nodes) {
    String message = message(SimulatedGpus.address(2), code, process);
    for (int node : nodes) {
      fleet.after(Duration.ZERO, node, host -> host.kernel().log(message));
    }
  }

  /** A record of {@code /dev/kmsg} about the first GPU. */
  public static String kmsg(long sequence, int code) {
    return kmsg(sequence, FIRST_GPU, code);
  }

  public static String kmsg(long sequence, String gpu, int code) {
    return "4," + sequence + ",864000000000,-;" + message(gpu, code, "job") + "\n";
  }

  private static String message(String gpu, int code, String process) {
    String slot = gpu.replace(".0", "");
    return "NVRM: Xid (PCI:" + slot + "): " + code + ", pid=1, name=" + process + ", text";
  }
}
