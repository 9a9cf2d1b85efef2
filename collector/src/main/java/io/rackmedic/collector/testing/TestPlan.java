package io.rackmedic.collector.testing;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a run does next, and what it makes of the answers. */
interface TestPlan {
  /** How many results there will be, as far as that is known. */
  int total();

  /** The orders that can begin now, each with what to do when it is over. */
  Map<TestOrder, Runnable> next(Set<String> engaged);

  /** Whether the node will be wanted again. */
  boolean needs(String node);

  /** Gives a result for all that has none. */
  void finish(String why);

  /** What it waits for while it has no order. Otherwise a plan with no order is over. */
  default Optional<String> waitsFor() {
    return Optional.empty();
  }
}
