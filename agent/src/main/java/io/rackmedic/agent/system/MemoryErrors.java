package io.rackmedic.agent.system;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The errors of the host's memory.
 *
 * @param dimms only those that have had errors
 * @param unreadable the memory controllers whose counts could not be read
 * @param retiredBytes of the pages that the kernel no longer uses; null if it does not tell
 */
public record MemoryErrors(List<Dimm> dimms, List<String> unreadable, @Nullable Long retiredBytes) {
  /**
   * One DIMM, or a memory controller for the errors that name no DIMM.
   *
   * @param unaccepted the uncorrected errors that no operator has accepted
   */
  public record Dimm(
      String label, long corrected, long uncorrected, long correctedLastHour, long unaccepted) {}

  public static void export(Snapshot snapshot, Samples samples) {
    MemoryErrors errors = snapshot.get(MemoryErrors.class);
    for (Dimm dimm : errors.dimms) {
      samples.put(Metric.MEMORY_CORRECTED, (double) dimm.corrected, dimm.label);
      samples.put(Metric.MEMORY_UNCORRECTED, (double) dimm.uncorrected, dimm.label);
    }
    if (errors.retiredBytes != null) {
      samples.put(Metric.MEMORY_RETIRED, errors.retiredBytes.doubleValue());
    }
  }
}
