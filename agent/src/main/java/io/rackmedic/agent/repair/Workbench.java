package io.rackmedic.agent.repair;

import java.io.IOException;
import java.util.function.Predicate;

/** What a repair needs of the running agent. Its methods block. */
public interface Workbench {
  /** For a command, which makes only harmless repairs. */
  Workbench NONE = new Workbench() {};

  /** Closes NVML until the repair is over. False if that cannot be done. */
  default boolean letGoOfGpus() {
    return true;
  }

  /** What the kernel log and the counters have said of these devices is from before their reset. */
  default void renewed(Predicate<String> devices) {}

  /** As {@link #renewed}, for the counters alone. */
  default void countersReset(Predicate<String> devices) {}

  /** Returns its size in bytes. */
  default int sendCapture() throws IOException {
    throw new IOException("only an agent has a collector to send it to");
  }
}
