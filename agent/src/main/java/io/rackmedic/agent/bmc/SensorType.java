package io.rackmedic.agent.bmc;

import java.util.stream.Stream;

/** The types of sensor that mean something here. */
enum SensorType {
  TEMPERATURE(0x01, "Temperature"),
  VOLTAGE(0x02, "Voltage"),
  CURRENT(0x03, "Current"),
  FAN(0x04, "Fan"),
  PROCESSOR(0x07, "Processor"),
  POWER_SUPPLY(0x08, "Power Supply"),
  POWER_UNIT(0x09, "Power Unit"),
  COOLING_DEVICE(0x0a, "Cooling Device"),
  OTHER_UNITS(0x0b, "Other"),
  MEMORY(0x0c, "Memory"),
  SYSTEM_EVENT(0x12, "System Event"),
  CRITICAL_INTERRUPT(0x13, "Critical Interrupt"),
  BOARD(0x15, "Module / Board"),
  ADD_IN_CARD(0x17, "Add-in Card"),
  CHIP_SET(0x19, "Chip Set"),
  OTHER_FRU(0x1a, "Other FRU"),
  INTERCONNECT(0x1b, "Cable / Interconnect"),
  SLOT(0x21, "Slot / Connector"),
  ENTITY_PRESENCE(0x25, "Entity Presence"),
  BATTERY(0x29, "Battery"),
  UNKNOWN(-1, "Sensor");

  private final int code;
  private final String label;

  SensorType(int code, String label) {
    this.code = code;
    this.label = label;
  }

  static SensorType of(int code) {
    return Stream.of(values()).filter(type -> type.code == code).findFirst().orElse(UNKNOWN);
  }

  String label() {
    return label;
  }
}
