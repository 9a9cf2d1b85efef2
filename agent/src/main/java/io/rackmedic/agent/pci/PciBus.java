package io.rackmedic.agent.pci;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The devices of interest on the bus.
 *
 * @param unidentified the addresses whose vendor or class could not be read
 * @param slots the firmware's names for the slots, by the address without its function number
 */
public record PciBus(
    List<PciDevice> devices, List<String> unidentified, Map<String, String> slots) {
  public static final String DEVICES = "/sys/bus/pci/devices/";

  public List<PciDevice> all(PciDevice.Kind kind) {
    return devices.stream().filter(device -> device.kind() == kind).toList();
  }

  /** Every physical GPU, whoever uses it. */
  public List<PciDevice> gpus() {
    return devices.stream()
        .filter(device -> device.kind().isGpu() && device.role() == PciDevice.Role.NORMAL)
        .toList();
  }

  /** Those that the host's own jobs are meant to use. */
  public List<PciDevice> serving(PciDevice.Kind kind) {
    return all(kind).stream().filter(PciDevice::servesHost).toList();
  }

  /**
   * On HGX B200 and later the switches are not on the bus, and only their management bridges are.
   */
  public boolean hasNvswitches() {
    return !serving(PciDevice.Kind.NVSWITCH).isEmpty()
        || devices.stream()
            .anyMatch(device ->
                device.role() == PciDevice.Role.NVSWITCH_BRIDGE && !device.isPassedThrough());
  }

  /** A display card beside GPUs of another model that do the work. */
  public boolean isForConsole(PciDevice gpu) {
    List<PciDevice> working =
        gpus().stream()
            .filter(other -> "nvidia".equals(other.driver()) || "amdgpu".equals(other.driver()))
            .toList();
    return gpu.isDisplayCard()
        && !working.isEmpty()
        && working.stream().noneMatch(other -> other.deviceId() == gpu.deviceId());
  }

  public Optional<PciDevice> at(String address) {
    return devices.stream().filter(device -> device.address().equals(address)).findFirst();
  }

  /** Whether something is, or may be, at the address. */
  public boolean holds(String address) {
    return unidentified.contains(address) || at(address).isPresent();
  }
}
