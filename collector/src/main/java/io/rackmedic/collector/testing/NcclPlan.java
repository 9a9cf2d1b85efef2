package io.rackmedic.collector.testing;

import io.rackmedic.core.testing.TestResult;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tests each node alone, then those that passed in pairs, and then those that passed again all
 * together.
 */
final class NcclPlan extends StagedPlan {
  private final NcclOrders orders;
  private final NcclStandard standard;
  private final BiConsumer<String, TestResult> results;
  private final boolean isOfOneNode;
  private final NcclAlone alone;
  private @Nullable NcclPairs pairs;
  private final Set<String> passing;
  private int stagesBegun;

  NcclPlan(
      NcclOrders orders,
      NcclStandard standard,
      Set<String> nodes,
      BiConsumer<String, TestResult> results) {
    this.orders = orders;
    this.standard = standard;
    this.results = results;
    this.isOfOneNode = nodes.size() == 1;
    this.passing = new HashSet<>(nodes);
    this.alone = new NcclAlone(orders, standard, nodes, results);
  }

  @Override
  Optional<TestPlan> beginStage() {
    stagesBegun++;
    if (stagesBegun == 1) {
      return Optional.of(alone);
    }
    if (isOfOneNode || stagesBegun > 3) {
      return Optional.empty();
    }
    List<List<String>> groups = pairs == null ? alone.passedByHardware() : pairs.sound();
    passing.retainAll(groups.stream().flatMap(List::stream).collect(Collectors.toSet()));
    if (pairs == null) {
      pairs = new NcclPairs(orders, standard, groups, results);
      return Optional.of(pairs);
    }
    return Optional.of(new NcclHalves(orders, standard, groups, pairs::speedOf, results));
  }

  @Override
  public boolean needs(String node) {
    return passing.contains(node);
  }

  @Override
  public void finish(String why) {
    finishStage(why);
    for (Optional<TestPlan> stage = beginStage(); stage.isPresent(); stage = beginStage()) {
      stage.get().finish(why);
    }
  }
}
