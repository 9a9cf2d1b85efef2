package io.rackmedic.core.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Many nodes that have failed alike, and what they share.
 *
 * @param symptom as in {@code port-down}
 * @param shared as in {@code switch leaf07}
 */
public record Incident(String id, String symptom, String shared, Instant openedAt) {
  /** An open incident and its nodes. */
  public record View(Incident incident, List<String> nodes) {}

  /** The body of {@code GET incidents}. */
  public record Page(List<View> incidents, @Nullable String next) {}

  public String describe() {
    return symptom + " on nodes that share " + shared;
  }
}
