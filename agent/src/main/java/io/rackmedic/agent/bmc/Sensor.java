package io.rackmedic.agent.bmc;

import org.jspecify.annotations.Nullable;

/**
 * A sensor, as its data record describes it.
 *
 * @param name as the BMC has it, with the part or the number added where several share it
 * @param eventType how its states are to be read
 * @param supportedStates the states that a discrete sensor can give, one bit each
 * @param scale absent if it gives no number that means something here
 */
record Sensor(
    Address address,
    String name,
    SensorType type,
    int eventType,
    Entity entity,
    int supportedStates,
    @Nullable Scale scale) {
  static final int THRESHOLD = 0x01;
  static final int PRESENCE = 0x08;
  static final int SPECIFIC = 0x6f;

  private static final int BMC = 0x20;

  /** The controller or firmware that owns a sensor, and its place there. */
  record Address(int owner, int lun, int number) {}

  /** The part that a sensor is on. */
  record Entity(int id, int instance) {
    static final int POWER_SUPPLY = 10;
    static final int FAN = 29;
    static final int COOLING_UNIT = 30;

    /** As in {@code power supply 2}, or else as ipmitool shows it. */
    String label() {
      return switch (id) {
        case 3 -> "processor " + instance;
        case POWER_SUPPLY -> "power supply " + instance;
        case FAN -> "fan " + instance;
        default -> "entity " + id + "." + instance;
      };
    }
  }

  /**
   * Whether it is read each time. Sensors that the BIOS owns exist only to name log entries, and
   * read as nonsense. Those of another controller can take seconds each.
   */
  boolean isPolled() {
    return address.owner() == BMC
        && switch (type) {
          case TEMPERATURE, FAN, POWER_SUPPLY, POWER_UNIT, COOLING_DEVICE, BATTERY -> true;
          case VOLTAGE -> eventType != SensorStates.ASSERTION;
          case CURRENT, OTHER_UNITS -> scale != null && scale.unit() == Scale.Unit.WATTS;
          case ENTITY_PRESENCE -> isOnRemovablePart();
          default -> false;
        };
  }

  boolean isOnRemovablePart() {
    return entity.id() == Entity.POWER_SUPPLY
        || entity.id() == Entity.FAN
        || entity.id() == Entity.COOLING_UNIT;
  }

  Sensor named(String other) {
    return new Sensor(address, other, type, eventType, entity, supportedStates, scale);
  }
}
