package io.rackmedic.agent.pci;

import io.rackmedic.agent.host.HostFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * A PCI function's configuration space. Only the registers that are asked for are read: each one is
 * a transaction on the bus, and some devices misbehave when all of them are read.
 */
record ConfigSpace(HostFiles files, String address) {
  private static final int CAPABILITIES_POINTER = 0x34;
  private static final int FIRST_CAPABILITY = 0x40;
  private static final int FIRST_EXTENDED_CAPABILITY = 0x100;
  // A list may loop.
  private static final int MOST_CAPABILITIES = 64;

  /** Four bytes. It fails beyond the first 64 for a reader who is not root. */
  int register(int offset) throws IOException {
    byte[] bytes = files.bytesAt(PciBus.DEVICES + address + "/config", offset, Integer.BYTES);
    if (bytes.length < Integer.BYTES) {
      throw new IOException("only root can read all of its configuration space");
    }
    int value = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (value == -1) {
      throw new IOException("it does not answer");
    }
    return value;
  }

  /** The first register of a capability in the ordinary list. */
  Optional<Integer> capabilityHeader(int id) throws IOException {
    int offset = register(CAPABILITIES_POINTER) & 0xfc;
    for (int seen = 0; offset >= FIRST_CAPABILITY && seen < MOST_CAPABILITIES; seen++) {
      int header = register(offset);
      if ((header & 0xff) == id) {
        return Optional.of(header);
      }
      offset = (header >> 8) & 0xfc;
    }
    return Optional.empty();
  }

  /** Where an extended capability starts. */
  Optional<Integer> extendedCapability(int id) throws IOException {
    int offset = FIRST_EXTENDED_CAPABILITY;
    for (int seen = 0; offset >= FIRST_EXTENDED_CAPABILITY && seen < MOST_CAPABILITIES; seen++) {
      int header = register(offset);
      if ((header & 0xffff) == id) {
        return Optional.of(offset);
      }
      offset = (header >>> 20) & 0xffc;
    }
    return Optional.empty();
  }
}
