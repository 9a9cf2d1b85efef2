package io.rackmedic.agent.bmc;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Tells which readings say nothing about a part, because its bay is empty or has no power. */
final class Bays {
  private Bays() {}

  /**
   * Leaves out the fans and voltages of a supply that is absent or has failed, which all read zero,
   * and those of an absent fan.
   */
  static List<SensorReading> worthJudging(List<SensorReading> readings) {
    Map<Sensor.Entity, List<SensorReading>> status =
        readings.stream()
            .filter(reading -> reading.tellsPresence() && reading.sensor().isOnRemovablePart())
            .collect(Collectors.groupingBy(reading -> reading.sensor().entity()));
    return readings.stream()
        .filter(reading -> !reading.saysAbsent())
        .filter(reading ->
            reading.sensor().eventType() != Sensor.THRESHOLD
                || !isDead(status.getOrDefault(reading.sensor().entity(), List.of())))
        .toList();
  }

  /** Some BMCs put several parts in one entity. One of them that works keeps it alive. */
  private static boolean isDead(List<SensorReading> status) {
    List<SensorReading> supplies = status.stream().filter(SensorReading::isSupplyStatus).toList();
    List<SensorReading> deciding = supplies.isEmpty() ? status : supplies;
    return !deciding.isEmpty()
        && deciding.stream().allMatch(reading -> reading.saysAbsent() || reading.isFaulty());
  }
}
