package io.rackmedic.collector.incident;

/**
 * Something that nodes or their ports have in common.
 *
 * @param name as an incident shows it, such as {@code rack r12}
 */
record Group(String name, boolean isSwitch) {
  static Group of(String name) {
    return new Group(name, false);
  }
}
