package io.rackmedic.agent.log;

import io.rackmedic.core.text.PciAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PCI addresses as drivers write them in the log. */
final class LoggedAddress {
  private static final Pattern FULL =
      Pattern.compile("\\b\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]\\b");

  private LoggedAddress() {}

  /** The first in a message. */
  static Optional<String> in(String message) {
    Matcher address = FULL.matcher(message);
    return address.find()
        ? Optional.of(address.group().toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  /** An IOMMU's driver leaves the domain out, and may write {@code 0x3b:0x00.0}. */
  static String inFull(String address) {
    String plain = address.replace("0x", "").toLowerCase(Locale.ROOT);
    return plain.indexOf(':') == plain.lastIndexOf(':') ? "0000:" + plain : plain;
  }

  /** Whether a fact's device is one, in any form that an Xid has had. */
  static boolean isOne(String device) {
    return device.contains(":") && device.charAt(Math.max(0, device.length() - 2)) == '.';
  }

  /** Whether a bridge, with this range of buses behind it, is on the way to a device. */
  static boolean isBehind(String device, String bridge, long firstBus, long lastBus) {
    int bus = busOf(device);
    return bus >= firstBus
        && bus <= lastBus
        && bus > busOf(bridge)
        && device.startsWith(bridge.substring(0, bridge.indexOf(':') + 1));
  }

  /** Whether it could be the first function of a card, as opposed to a part of the chipset. */
  static boolean mayBeACard(String device) {
    return PciAddress.isValid(device) && device.endsWith(":00.0") && busOf(device) > 0;
  }

  private static int busOf(String address) {
    int domainEnd = address.indexOf(':');
    return Integer.parseInt(address, domainEnd + 1, domainEnd + 3, 16);
  }
}
