package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Whom a test is for. Only an operator's runs on a node that is on hold, and may borrow without
 * limit.
 */
record Requester(String author, boolean isOperator) {
  static final Requester IDLE_SCHEDULE = new Requester("the idle tests", false);

  static Requester ofTreatment(String node, @Nullable String orderedBy) {
    return new Requester(
        requireNonNullElse(orderedBy, "the treatment of " + node), orderedBy != null);
  }
}
