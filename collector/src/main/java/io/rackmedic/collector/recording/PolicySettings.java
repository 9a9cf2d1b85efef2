package io.rackmedic.collector.recording;

import java.util.Map;

/**
 * The settings on which decisions depend, in a form that needs no file on any machine.
 *
 * @param values by key, as in {@code treatments.reboots}; a list or a mapping is YAML on one line
 * @param files the text of each profile and topology that they name, by the path as it is written
 */
public record PolicySettings(Map<String, String> values, Map<String, String> files) {
  public static final PolicySettings DEFAULT = new PolicySettings(Map.of(), Map.of());
}
