package io.rackmedic.core.api;

import org.jspecify.annotations.Nullable;

/**
 * Why a treatment is not moving.
 *
 * @param guard a word from a closed set, fit for a metric's label
 * @param plan if it needs an approval, the id to approve; also while the fleet is paused
 * @param needsPerson whether it will stay so until someone acts
 */
public record Wait(String guard, String reason, @Nullable String plan, boolean needsPerson) {
  /** The guard of a treatment that has no step left. Its reason is the verdict. */
  public static final String QUARANTINE = "quarantine";

  static final String APPROVAL = "approval";
  static final String INCIDENT = "incident";
  static final String JOBS = "jobs";
  static final String SCHEDULER_DOWN = "scheduler-down";
}
