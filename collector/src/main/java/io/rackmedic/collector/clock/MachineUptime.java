package io.rackmedic.collector.clock;

import io.rackmedic.collector.store.ClockRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the uptime of the machine that the collector runs on. */
public final class MachineUptime {
  private MachineUptime() {}

  public static Optional<ClockRecord.Uptime> read() {
    try {
      String bootId = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
      String seconds = Files.readString(Path.of("/proc/uptime")).split(" ", 2)[0];
      return Optional.of(
          new ClockRecord.Uptime(bootId, Math.round(Double.parseDouble(seconds) * 1000)));
    } catch (IOException | NumberFormatException e) {
      return Optional.empty();
    }
  }
}
