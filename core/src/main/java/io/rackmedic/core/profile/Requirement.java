package io.rackmedic.core.profile;

import io.rackmedic.core.text.Word;

/**
 * What one line of a profile needed, and what was found.
 *
 * @param key as in {@code gpu.count}
 */
public record Requirement(String key, String needed, String found, Status status) {
  /** What cannot be read is not held against a node. */
  public enum Status implements Word {
    MET,
    UNMET,
    UNKNOWN
  }

  static Requirement of(String key, String needed, String found, boolean met) {
    return new Requirement(key, needed, found, met ? Status.MET : Status.UNMET);
  }

  static Requirement unknown(String key, String needed) {
    return new Requirement(key, needed, "cannot be read", Status.UNKNOWN);
  }
}
