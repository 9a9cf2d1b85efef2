package io.rackmedic.agent.triage.tool;

import java.util.Locale;

/** PCI addresses as tools print them: in capitals, with a longer domain, or with none. */
final class BusAddress {
  static final String FORM = "(?:\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]";

  private static final int WITHOUT_DOMAIN = "3b:00.0".length();

  private BusAddress() {}

  /** As sysfs writes it. */
  static String of(String printed) {
    String address = printed.toLowerCase(Locale.ROOT);
    return address.length() == WITHOUT_DOMAIN
        ? "0000:" + address
        : address.replaceFirst("^0{1,4}(?=\\p{XDigit}{4}:)", "");
  }
}
