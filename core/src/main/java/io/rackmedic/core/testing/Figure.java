package io.rackmedic.core.testing;

import java.util.Locale;

/** The numbers that tests measure, by their names in JSON. */
public enum Figure {
  WRITE_GBPS("writeGbps", "%.1f Gb/s"),
  READ_GBPS("readGbps", "%.1f Gb/s"),
  WRITE_LATENCY("writeLatencyUsec", "%.2f us"),
  READ_LATENCY("readLatencyUsec", "%.2f us"),
  PING_LATENCY("pingUsec", "%.0f us"),
  /** The lower of the two bandwidths, over the rate of the slower port. */
  SHARE_OF_RATE("shareOfRate", "%.0f%%", 100),
  /** Bytes read plus bytes written, as vendors count it. */
  DEVICE_TO_DEVICE("deviceToDeviceGBps", "%.0f GB/s"),
  HOST_TO_DEVICE("hostToDeviceGBps", "%.1f GB/s"),
  DEVICE_TO_HOST("deviceToHostGBps", "%.1f GB/s"),
  TESTED_BYTES("testedBytes", "%.1f GiB", 0x1p-30),
  TERAFLOPS("teraflops", "%.1f TFLOPS"),
  /** Like the clock, a mean over the burn. */
  WATTS("watts", "%.0f W"),
  LIMIT_WATTS("limitWatts", "%.0f W"),
  MEGAHERTZ("megahertz", "%.0f MHz"),
  HIGHEST_CELSIUS("highestCelsius", "%.0f C"),
  HIGHEST_MEMORY_CELSIUS("highestMemoryCelsius", "%.0f C"),
  CORRECTED_ERRORS("correctedErrors", "%.0f"),
  /** The median of a GPU's copies to the others. */
  TO_PEERS("toPeersGBps", "%.0f GB/s"),
  FROM_PEERS("fromPeersGBps", "%.0f GB/s"),
  /** The lower of those two. */
  PEER_COPIES("peerCopiesGBps", "%.0f GB/s"),
  NVLINK_ERRORS("nvlinkErrors", "%.0f"),
  /** As nccl-tests count it. */
  BUS_BANDWIDTH("busGBps", "%.1f GB/s"),
  SECONDS("seconds", "%.1f s");

  private final String key;
  private final String form;
  private final double scale;

  Figure(String key, String form) {
    this(key, form, 1);
  }

  Figure(String key, String form, double scale) {
    this.key = key;
    this.form = form;
    this.scale = scale;
  }

  public String key() {
    return key;
  }

  /** With its unit. */
  public String format(double value) {
    return String.format(Locale.ROOT, form, value * scale);
  }
}
