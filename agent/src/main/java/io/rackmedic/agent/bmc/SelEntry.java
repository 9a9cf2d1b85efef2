package io.rackmedic.agent.bmc;

import java.util.Optional;

/** The 16 bytes of an entry in the event log. */
record SelEntry(Bytes bytes) {
  private static final int SYSTEM_EVENT = 0x02;
  private static final int FIRST_WITHOUT_TIME = 0xe0;

  int id() {
    return bytes.word(0);
  }

  /** In seconds on the BMC's clock, or zero. */
  long time() {
    return bytes.at(2) < FIRST_WITHOUT_TIME ? bytes.doubleWord(3) : 0;
  }

  /** The others are in a vendor's own format. */
  boolean isStandard() {
    return bytes.at(2) == SYSTEM_EVENT;
  }

  Sensor.Address sender() {
    return new Sensor.Address(bytes.at(7), bytes.at(8) & 3, bytes.at(11));
  }

  SensorType sensorType() {
    return SensorType.of(bytes.at(10));
  }

  int eventType() {
    return bytes.at(12) & 0x7f;
  }

  /** As its bit in a reading. A threshold has two offsets, for going low and going high. */
  int state() {
    return eventType() == Sensor.THRESHOLD ? offset() / 2 : offset();
  }

  private int offset() {
    return bytes.at(13) & 0xf;
  }

  /** Whether the state began, as opposed to ended. */
  boolean begins() {
    boolean asserted = (bytes.at(12) & 0x80) == 0;
    boolean towardsNormal = eventType() == Sensor.THRESHOLD && (state() < 3) == (offset() % 2 == 1);
    return asserted && !towardsNormal;
  }

  /** Whether it replaces an earlier entry: the same state again, or one that excludes it. */
  boolean supersedes(SelEntry earlier) {
    boolean exclusive = eventType() != Sensor.THRESHOLD && eventType() != Sensor.SPECIFIC;
    return sender().equals(earlier.sender())
        && sensorType() == earlier.sensorType()
        && eventType() == earlier.eventType()
        && (state() == earlier.state() || (exclusive && begins()));
  }

  Optional<SensorStates.Meaning> meaning() {
    return begins() ? SensorStates.meaning(sensorType(), eventType(), state()) : Optional.empty();
  }
}
