package io.rackmedic.collector.testing;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans that run one after the other, each on what the earlier ones have shown. */
abstract class StagedPlan implements TestPlan {
  private @Nullable TestPlan current;
  private int earlierResults;

  /** Empty if there is none, for now or for good. */
  abstract Optional<TestPlan> beginStage();

  void stageEnded() {}

  @Override
  public int total() {
    return earlierResults + (current == null ? 0 : current.total());
  }

  @Override
  public final Map<TestOrder, Runnable> next(Set<String> engaged) {
    while (true) {
      current = current == null ? beginStage().orElse(null) : current;
      if (current == null) {
        return Map.of();
      }
      Map<TestOrder, Runnable> orders = current.next(engaged);
      if (!orders.isEmpty() || !engaged.isEmpty()) {
        return orders;
      }
      finishStage("no partner was left for it");
      stageEnded();
    }
  }

  final void finishStage(String why) {
    TestPlan stage = current;
    current = null;
    if (stage != null) {
      stage.finish(why);
      earlierResults += stage.total();
    }
  }
}
