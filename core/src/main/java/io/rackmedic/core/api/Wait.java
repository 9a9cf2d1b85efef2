package io.rackmedic.core.api;

import org.jspecify.annotations.Nullable;

/**
 * Why a treatment is not moving.
 *
 * @param guard a word from a closed set, fit for a metric's label
 * @param plan if an approval would move it, the id to approve
 * @param needsPerson whether it will stay so until someone acts
 */
public record Wait(String guard, String reason, @Nullable String plan, boolean needsPerson) {
  /** The guard of a treatment that has no step left. Its reason is the verdict. */
  public static final String QUARANTINE = "quarantine";
}
