package io.rackmedic.agent.bmc;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The BMC's list of its sensors.
 *
 * @param stamp what the BMC said of the list's size and last change when it was read
 */
record Sdr(String stamp, Instant readAt, List<Sensor> sensors) {
  static final Sdr NONE = new Sdr("", Instant.EPOCH, List.of());

  /** ipmitool does not say when it got only part of the list. */
  private static final Duration LIFETIME = Duration.ofDays(1);

  private static final int HEADER_BYTES = 5;
  private static final int FULL = 1;
  private static final int COMPACT = 2;
  private static final int EVENT_ONLY = 3;
  private static final int MAX_SENSORS = 1024;

  /** Passes over records of other types, and one that is cut short. */
  static Sdr parse(String stamp, Instant readAt, Bytes dump) {
    var sensors = new LinkedHashMap<List<Object>, Sensor>();
    int start = 0;
    while (start + HEADER_BYTES <= dump.length() && sensors.size() < MAX_SENSORS) {
      int end = start + HEADER_BYTES + dump.at(start + 4);
      if (end <= dump.length()) {
        sensor(dump.slice(start, end))
            .ifPresent(found -> sensors.putIfAbsent(List.of(found.address(), found.type()), found));
      }
      start = end;
    }
    // Dell calls each supply's sensor "Status", and each processor's "Temp".
    List<Sensor> byPart = tellApart(List.copyOf(sensors.values()), each -> each.entity().label());
    return new Sdr(stamp, readAt, tellApart(byPart, each -> number(each.address())));
  }

  boolean isOutdated(Optional<String> presentStamp, Instant now) {
    return !presentStamp.orElse(stamp).equals(stamp)
        || Duration.between(readAt, now).abs().compareTo(LIFETIME) > 0;
  }

  private static Optional<Sensor> sensor(Bytes record) {
    int kind = record.at(3);
    int nameAt =
        switch (kind) {
          case FULL -> 47;
          case COMPACT -> 31;
          case EVENT_ONLY -> 16;
          default -> Integer.MAX_VALUE;
        };
    if (nameAt >= record.length()) {
      return Optional.empty();
    }
    var address = new Sensor.Address(record.at(5), record.at(6) & 3, record.at(7));
    int typeAt = kind == EVENT_ONLY ? 10 : 12;
    SensorType type = SensorType.of(record.at(typeAt));
    String name =
        record
            .slice(nameAt + 1, nameAt + 1 + (record.at(nameAt) & 0x1f))
            .text()
            .replaceFirst("(?s)\0.*", "")
            .replaceAll("[^ -~]", "?")
            .strip();
    return Optional.of(
        new Sensor(
            address,
            name.isEmpty() ? unnamed(type, address) : name,
            type,
            record.at(typeAt + 1),
            new Sensor.Entity(record.at(8), record.at(9) & 0x7f),
            kind == EVENT_ONLY ? 0 : record.word(18),
            kind == FULL ? Scale.of(record).orElse(null) : null));
  }

  private static List<Sensor> tellApart(List<Sensor> sensors, Function<Sensor, String> detail) {
    Map<String, Long> uses =
        sensors.stream().collect(Collectors.groupingBy(Sensor::name, Collectors.counting()));
    return sensors.stream()
        .map(sensor ->
            uses.getOrDefault(sensor.name(), 0L) > 1
                ? sensor.named(sensor.name() + " (" + detail.apply(sensor) + ")")
                : sensor)
        .toList();
  }

  /** The name of the sensor behind a log entry, whose sender need not be the sensor's owner. */
  String nameOf(Sensor.Address sender, SensorType type) {
    return sensors.stream()
        .filter(sensor -> sensor.type() == type && sensor.address().number() == sender.number())
        .max(Comparator.comparing(sensor -> sensor.address().equals(sender)))
        .map(Sensor::name)
        .orElse(unnamed(type, sender));
  }

  /** As {@code ipmitool sel list} has it. */
  private static String unnamed(SensorType type, Sensor.Address address) {
    return type.label() + " " + number(address);
  }

  private static String number(Sensor.Address address) {
    return String.format(Locale.ROOT, "#0x%02x", (address.lun() << 8) | address.number());
  }
}
