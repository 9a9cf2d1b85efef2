package io.rackmedic.collector.incident;

/**
 * Something that nodes or their ports have in common.
 *
 * @param name as an incident shows it, such as {@code rack r12}
 */
record Group(String name, Sort sort) {
  /** Some groups take in faults for longer than others. */
  enum Sort {
    SWITCH,
    FILE_SERVER,
    OTHER
  }

  static Group of(String name) {
    return new Group(name, Sort.OTHER);
  }

  static Group of(String name, boolean isSwitch) {
    return new Group(name, isSwitch ? Sort.SWITCH : Sort.OTHER);
  }

  boolean isSwitch() {
    return sort == Sort.SWITCH;
  }

  boolean isFileServer() {
    return sort == Sort.FILE_SERVER;
  }
}
