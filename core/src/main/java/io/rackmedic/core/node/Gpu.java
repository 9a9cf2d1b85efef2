package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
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
  public Gpu {
    pci = Bounds.name(pci);
    vendor = Bounds.name(vendor);
    model = Bounds.optionalName(model);
    arch = Bounds.optionalName(arch);
    uuid = Bounds.optionalName(uuid);
    serial = Bounds.optionalName(serial);
    firmware = Bounds.optionalName(firmware);
    driver = Bounds.optionalName(driver);
  }

  public boolean isNvidia() {
    return vendor.equals("nvidia");
  }
}
