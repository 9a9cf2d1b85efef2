package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import org.jspecify.annotations.Nullable;

/**
 * A GPU. Whatever could not be read, and is not remembered, is absent.
 *
 * @param moduleId its place on the baseboard
 * @param slot the firmware's name for its PCIe slot
 */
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
    @Nullable String driver,
    @Nullable Integer moduleId,
    @Nullable String slot) {
  public Gpu {
    slot = Bounds.optionalName(slot);
    pci = Bounds.name(pci);
    vendor = Bounds.name(vendor);
    model = Bounds.optionalName(model);
    arch = Bounds.optionalName(arch);
    uuid = Bounds.optionalName(uuid);
    serial = Bounds.optionalName(serial);
    firmware = Bounds.optionalName(firmware);
    driver = Bounds.optionalName(driver);
  }

  /** One whose place is not known. */
  public Gpu(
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
    this(pci, vendor, model, arch, uuid, serial, firmware, index, memoryBytes, driver, null, null);
  }

  public boolean isNvidia() {
    return vendor.equals("nvidia");
  }
}
