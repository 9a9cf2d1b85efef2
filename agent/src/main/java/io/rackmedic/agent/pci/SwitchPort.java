package io.rackmedic.agent.pci;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A downstream port of a PCIe switch.
 *
 * @param id its vendor and device, as in {@code 1000:c030}
 * @param devices the addresses of the GPUs and adapters beneath it
 * @param acs its ACS control word, which is 0 if it has no ACS; null if that could not be read
 */
public record SwitchPort(String address, String id, List<String> devices, @Nullable Integer acs) {
  private static final int REQUEST_REDIRECT = 0x04;
  private static final int COMPLETION_REDIRECT = 0x08;
  private static final int DIRECT_TRANSLATED = 0x40;

  /** Whether it sends up to the processor what is meant for another port. */
  boolean redirects() {
    return acs != null && (acs & (REQUEST_REDIRECT | COMPLETION_REDIRECT)) != 0;
  }

  /** Whether a device with ATS may still take the direct way. Linux never sets this by itself. */
  boolean exemptsTranslated() {
    return acs != null && (acs & DIRECT_TRANSLATED) != 0;
  }

  /** The ports of one switch are on one bus. */
  boolean isBeside(SwitchPort other) {
    return !address.equals(other.address) && bus().equals(other.bus());
  }

  private String bus() {
    return address.substring(0, address.lastIndexOf(':'));
  }
}
