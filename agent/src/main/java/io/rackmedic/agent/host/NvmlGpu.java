package io.rackmedic.agent.host;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One GPU as NVML sees it. A value that is not supported is absent, never zero.
 *
 * @param code why the GPU as a whole could not be read, or {@link NvmlCode#SUCCESS}
 * @param failed the values that are absent because of an error
 * @param usage null if it was not read
 */
public record NvmlGpu(
    String pci,
    int code,
    @Nullable String model,
    @Nullable String uuid,
    @Nullable String serial,
    @Nullable String firmware,
    @Nullable String arch,
    Map<NvmlValue, Long> values,
    Set<NvmlValue> failed,
    @Nullable NvmlUsage usage)
    implements Serializable {
  private static final int BUSY_FROM_PERCENT = 50;

  public static NvmlGpu unreadable(String pci, int code) {
    return new NvmlGpu(pci, code, null, null, null, null, null, Map.of(), Set.of(), null);
  }

  public NvmlGpu withUsage(@Nullable NvmlUsage other) {
    return new NvmlGpu(pci, code, model, uuid, serial, firmware, arch, values, failed, other);
  }

  /** Whether the GPU as a whole could be read. */
  public boolean answers() {
    return code == NvmlCode.SUCCESS;
  }

  public Optional<Long> get(NvmlValue value) {
    return Optional.ofNullable(values.get(value));
  }

  /** Whether it works hard enough for its PCIe link to have left any power saving. */
  public boolean isBusy() {
    return get(NvmlValue.BUSY_PERCENT).orElse(0L) >= BUSY_FROM_PERCENT;
  }

  public int activeNvlinks() {
    return Long.bitCount(values.getOrDefault(NvmlValue.NVLINKS_ACTIVE, 0L));
  }

  public Optional<Long> retiredPages() {
    return get(NvmlValue.PAGES_RETIRED_SINGLE_BIT)
        .flatMap(single -> get(NvmlValue.PAGES_RETIRED_DOUBLE_BIT).map(dual -> single + dual));
  }

  /** Whether the value was read and is zero. */
  boolean isZero(NvmlValue value) {
    return values.getOrDefault(value, 1L) == 0;
  }

  /** Whether the value was read and is not zero. */
  public boolean has(NvmlValue value) {
    return values.getOrDefault(value, 0L) != 0;
  }
}
