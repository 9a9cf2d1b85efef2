package io.rackmedic.core.testing;

/** The numbers that tests measure, by their names in JSON. */
public enum Figure {
  WRITE_GBPS("writeGbps"),
  READ_GBPS("readGbps"),
  WRITE_LATENCY("writeLatencyUsec"),
  READ_LATENCY("readLatencyUsec"),
  PING_LATENCY("pingUsec"),
  /** The lower of the two bandwidths, over the rate of the slower port. */
  SHARE_OF_RATE("shareOfRate"),
  /** Bytes read plus bytes written, as vendors count it. */
  DEVICE_TO_DEVICE("deviceToDeviceGBps"),
  HOST_TO_DEVICE("hostToDeviceGBps"),
  DEVICE_TO_HOST("deviceToHostGBps"),
  TESTED_BYTES("testedBytes"),
  TERAFLOPS("teraflops"),
  /** Like the clock, a mean over the burn. */
  WATTS("watts"),
  LIMIT_WATTS("limitWatts"),
  MEGAHERTZ("megahertz"),
  HIGHEST_CELSIUS("highestCelsius"),
  HIGHEST_MEMORY_CELSIUS("highestMemoryCelsius"),
  CORRECTED_ERRORS("correctedErrors"),
  SECONDS("seconds");

  private final String key;

  Figure(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }
}
