package io.rackmedic.collector.testing;

import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Several tests in a row. A node goes on to the next only if it has passed so far. */
final class SequencePlan extends StagedPlan {
  private final TestPlans plans;
  private final Deque<TestRequest> left;
  private final Set<String> passing;
  private final BiConsumer<String, TestResult> results;

  SequencePlan(
      TestPlans plans,
      List<TestRequest> tests,
      Set<String> nodes,
      BiConsumer<String, TestResult> results) {
    this.plans = plans;
    this.left = new ArrayDeque<>(tests);
    this.passing = new TreeSet<>(nodes);
    this.results = results;
  }

  @Override
  Optional<TestPlan> beginStage() {
    return Optional.ofNullable(left.poll())
        .map(test -> plans.single(test, Set.copyOf(passing), this::take));
  }

  private void take(String node, TestResult result) {
    if (result.verdict() != TestVerdict.PASSED && !result.wasLeftOut()) {
      passing.remove(node);
    }
    results.accept(node, result);
  }

  @Override
  public boolean needs(String node) {
    return passing.contains(node);
  }

  @Override
  public void finish(String why) {
    finishStage(why);
    while (!left.isEmpty()) {
      beginStage().orElseThrow().finish(why);
    }
  }
}
