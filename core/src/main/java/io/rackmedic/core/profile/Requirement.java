package io.rackmedic.core.profile;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import java.util.Optional;

/**
 * What one line of a profile needed, and what was found.
 *
 * @param key as in {@code gpu.count}
 */
public record Requirement(String key, String needed, String found, Status status) {
  /** The name of the check that a profile's findings come from. */
  public static final String CHECK = "profile";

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

  public Optional<Finding> finding() {
    return status != Status.UNMET
        ? Optional.empty()
        : Optional.of(
            new Finding(
                FindingKind.PROFILE_UNMET.word(),
                Severity.DEGRADED,
                key,
                null,
                "needed " + needed + ", found " + found,
                "Keep jobs that need this off the node, or change the node to meet the profile.",
                CHECK));
  }

  public Optional<BlindSpot> blindSpot() {
    return status != Status.UNKNOWN
        ? Optional.empty()
        : Optional.of(
            new BlindSpot(CHECK, key, "the profile's " + key + " cannot be checked: " + found));
  }
}
