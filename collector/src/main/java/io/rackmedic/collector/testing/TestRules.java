package io.rackmedic.collector.testing;

import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The site's say in tests.
 *
 * @param leastShare of a port's rate that it must reach
 * @param tcpPort on which the nodes of a test meet
 */
public record TestRules(double leastShare, int tcpPort, Idle idle) {
  public static final TestRules DEFAULT = new TestRules(0.8, 18515, Idle.DEFAULT);

  /**
   * The tests of idle nodes.
   *
   * @param every how old a result may get; null for no such tests
   */
  public record Idle(@Nullable Duration every, int atOnce, List<TestKind> kinds, Duration burn) {
    public static final Idle DEFAULT =
        new Idle(
            null,
            2,
            List.of(TestKind.GPU, TestKind.COPIES, TestKind.BURN, TestKind.LINK),
            Duration.ofMinutes(1));
  }
}
