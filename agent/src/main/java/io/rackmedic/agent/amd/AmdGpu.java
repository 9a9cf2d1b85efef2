package io.rackmedic.agent.amd;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One AMD GPU or Hygon DCU. Whatever could not be read is absent.
 *
 * @param readings in the catalogue's units
 * @param lastHour how far the counters among them have risen
 * @param unreadErrors whether it has error counters that cannot be read now
 */
public record AmdGpu(
    Gpu identity,
    int computeNodes,
    @Nullable String partitioning,
    Map<Metric, Double> readings,
    Map<Metric, Long> lastHour,
    BadPages badPages,
    boolean unreadErrors) {
  /** Pages that the driver has found bad. */
  public record BadPages(int retired, int pending, int unretirable) {}

  public String pci() {
    return identity.pci();
  }

  /** What a DCU's files mean has not been verified, so it is observed and never judged. */
  boolean isJudged() {
    return identity.vendor().equals("amd") && "amdgpu".equals(identity.driver());
  }
}
