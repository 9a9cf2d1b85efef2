package io.rackmedic.core.api;

import io.rackmedic.core.finding.Health;
import io.rackmedic.core.profile.NodeFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a profile is held against, with what else decides whether a node can take a job. */
public record FactsView(
    String name, boolean up, Health health, boolean available, boolean simulated, NodeFacts facts) {
  /** The body of {@code GET facts}. */
  public record Page(List<FactsView> nodes, @Nullable String next) {}
}
