package io.rackmedic.core.text;

import java.util.regex.Pattern;

/** PCI addresses as sysfs writes them, such as {@code 0000:3b:00.0}. */
public final class PciAddress {
  private static final Pattern FORM =
      Pattern.compile("[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]");

  private PciAddress() {}

  public static boolean isValid(String text) {
    return FORM.matcher(text).matches();
  }
}
