package io.rackmedic.agent.pci;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.agent.host.HostFiles;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Tells virtual functions and NVSwitch management bridges from the adapters that jobs use. */
public final class PciRoles {
  public static final String BRIDGE_MARK = "SMDL=SW_MNG";

  private final HostFiles files;
  // Vital product data is slow to read, and never changes.
  private final Map<String, Boolean> bridgeBySlot = new ConcurrentHashMap<>();

  public PciRoles(HostFiles files) {
    this.files = files;
  }

  public boolean isVirtualFunction(String address) {
    return files.exists(PciBus.DEVICES + address + "/physfn")
        || files.linkName(PciBus.DEVICES + address + "/physfn").isPresent();
  }

  public PciDevice.Role ofAdapter(String address) {
    if (isVirtualFunction(address)) {
      return PciDevice.Role.VIRTUAL_FUNCTION;
    }
    String slot = PciDevice.slotOf(address);
    Boolean bridge = bridgeBySlot.get(slot);
    if (bridge == null) {
      // Only some functions of a bridge carry the mark. No lock is held: the read may hang.
      bridge = IntStream.range(0, 8).anyMatch(function -> isMarked(slot + "." + function));
      bridgeBySlot.put(slot, bridge);
    }
    return bridge ? PciDevice.Role.NVSWITCH_BRIDGE : PciDevice.Role.NORMAL;
  }

  private boolean isMarked(String address) {
    try {
      return new String(files.bytes(PciBus.DEVICES + address + "/vpd", 4096), ISO_8859_1)
          .contains(BRIDGE_MARK);
    } catch (IOException e) {
      return false;
    }
  }
}
