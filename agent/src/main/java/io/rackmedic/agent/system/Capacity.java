package io.rackmedic.agent.system;

import io.rackmedic.core.node.Baseline;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much memory and how many cores the host has. What it does not tell is null.
 *
 * @param memoryMib the memory beside its processors, without a GPU's
 * @param cores with at least one thread online
 * @param isVirtual whether a hypervisor decides both
 */
public record Capacity(@Nullable Integer memoryMib, @Nullable Integer cores, boolean isVirtual) {
  static final String MEMORY = "memory";
  static final String CPUS = "cpus";
  static final String MEMORY_KEY = Baseline.Count.MEMORY_MIB.keyFor(MEMORY);
  static final String CORES_KEY = Baseline.Count.CORES.keyFor(CPUS);

  /** For the baseline. */
  Map<String, Integer> counts() {
    var counts = new HashMap<String, Integer>();
    if (memoryMib != null) {
      counts.put(MEMORY_KEY, memoryMib);
    }
    if (cores != null) {
      counts.put(CORES_KEY, cores);
    }
    return counts;
  }
}
