package io.rackmedic.core.node;

import org.jspecify.annotations.Nullable;

/** A GPU. Whatever could not be read is absent. */
public record Gpu(
    String pci,
    String vendor,
    @Nullable String model,
    @Nullable String arch,
    @Nullable String uuid,
    @Nullable String serial,
    @Nullable String firmware,
    @Nullable Integer index,
    @Nullable Long memoryBytes,
    @Nullable String driver) {
  public boolean isNvidia() {
    return vendor.equals("nvidia");
  }
}
