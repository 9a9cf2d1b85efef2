package io.rackmedic.agent.system;

import java.util.Locale;

/** Sizes for people. */
final class Sizes {
  private Sizes() {}

  static String format(long bytes) {
    if (bytes >= 1L << 30) {
      return String.format(Locale.ROOT, "%.1f GiB", (double) bytes / (1 << 30));
    }
    return bytes >= 1 << 20 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
  }
}
