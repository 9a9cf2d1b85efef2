package io.rackmedic.agent.bmc;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.finding.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one sensor said.
 *
 * @param states one bit each: the thresholds that are passed, or the discrete states that hold
 */
record SensorReading(Sensor sensor, int states, @Nullable Double value) {
  private static final int SCANNING = 0x40;
  private static final int UNAVAILABLE = 0x20;

  /** Empty if the sensor has no reading. */
  static Optional<SensorReading> parse(Sensor sensor, Bytes reply) {
    if ((reply.at(1) & (SCANNING | UNAVAILABLE)) != SCANNING) {
      return Optional.empty();
    }
    // The other bits are reserved, and often set.
    int states = reply.word(2) & (sensor.eventType() == Sensor.THRESHOLD ? 0x3f : 0x7fff);
    Scale scale = sensor.scale();
    return Optional.of(
        new SensorReading(sensor, states, scale == null ? null : scale.apply(reply.at(0))));
  }

  private boolean has(int state) {
    return (states & (1 << state)) != 0;
  }

  /** The worst of its states. */
  Optional<Finding> finding() {
    if (sensor.eventType() == SensorStates.REDUNDANCY && has(0)) {
      return Optional.empty();
    }
    List<SensorStates.Meaning> meanings =
        IntStream.range(0, 15)
            .filter(this::has)
            .boxed()
            .flatMap(
                state -> SensorStates.meaning(sensor.type(), sensor.eventType(), state).stream())
            .toList()
            .reversed();
    return meanings.stream()
        .max(Comparator.comparing(SensorStates.Meaning::severity))
        .map(worst -> worst.on(sensor.name(), evidence(worst, meanings)));
  }

  private String evidence(SensorStates.Meaning worst, List<SensorStates.Meaning> all) {
    if (sensor.eventType() != Sensor.THRESHOLD) {
      return "the BMC reports: "
          + all.reversed().stream()
              .map(SensorStates.Meaning::words)
              .distinct()
              .collect(joining(", "));
    }
    return value == null || sensor.scale() == null
        ? "the BMC reports it " + worst.words()
        : "the BMC reads " + sensor.scale().unit().show(value) + ", " + worst.words();
  }

  boolean isFaulty() {
    return finding().filter(found -> found.severity().isFault()).isPresent();
  }

  boolean isSupplyStatus() {
    return sensor.type() == SensorType.POWER_SUPPLY && sensor.eventType() == Sensor.SPECIFIC;
  }

  /** Whether it says that its part is not there. */
  boolean saysAbsent() {
    if (isSupplyStatus()) {
      return states == 0 && (sensor.supportedStates() & 1) != 0;
    }
    return (sensor.type() == SensorType.ENTITY_PRESENCE && sensor.eventType() == Sensor.SPECIFIC)
        ? has(1)
        : sensor.eventType() == Sensor.PRESENCE && has(0);
  }

  /** Whether it can say that. */
  boolean tellsPresence() {
    return isSupplyStatus()
        || sensor.type() == SensorType.ENTITY_PRESENCE
        || sensor.eventType() == Sensor.PRESENCE;
  }
}
