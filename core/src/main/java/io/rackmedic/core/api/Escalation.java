package io.rackmedic.core.api;

import io.rackmedic.core.text.Word;
import java.util.List;

/**
 * Why a node needs a person.
 *
 * @param cause a {@link Cause}'s word, or one that only a newer collector knows
 * @param fault the title of the worst finding behind it; empty if there is none
 * @param tried the repairs that have run for it, oldest first
 */
public record Escalation(
    String cause, String reason, String fault, String evidence, List<String> tried) {
  /** Each has an alert and a runbook. */
  public enum Cause implements Word {
    QUARANTINE,
    REPAIR_FAILED,
    STUCK,
    DRIVER_HUNG,
    APPROVAL,
    NODE_LIMIT,
    FLEET_LIMIT,
    DEAD,
    /** It has failed and takes jobs, and no other cause applies. */
    IN_SERVICE,
    INTERNAL_ERROR
  }
}
