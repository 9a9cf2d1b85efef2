package io.rackmedic.agent.repair;

import java.io.IOException;
import java.util.function.Predicate;

/** What a repair needs of the running agent. Its methods block. */
public interface AgentServices {
  /** For a command, which makes only harmless repairs. */
  AgentServices NONE = new AgentServices() {};

  /** Closes NVML until the repair is over. False if that cannot be done. */
  default boolean releaseGpus() {
    return true;
  }

  /** What the kernel log and the counters have said of these devices is from before their reset. */
  default void devicesReset(Predicate<String> devices) {}

  /**
   * A reset takes a GPU's link down, which the bridge above it may log as an error. Returns what to
   * run once the reset has worked.
   */
  default Runnable expectBridgeErrors() {
    return () -> {};
  }

  /** As {@link #devicesReset}, for the counters alone. */
  default void countersReset(Predicate<String> devices) {}

  /** Returns its size in bytes. */
  default int sendCapture() throws IOException {
    throw new IOException("only an agent has a collector to send it to");
  }
}
