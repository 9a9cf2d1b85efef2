package io.rackmedic.core.api;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An acceptance as far as it has come. It is stored in this form, and goes on from it after a
 * restart.
 *
 * @param peers by {@link TestResult#peerGroup}, some speeds of the fleet's other nodes
 */
public record AcceptanceReport(
    Summary summary, TestRequest request, List<Node> nodes, Map<String, List<Double>> peers) {
  /**
   * What a list of acceptances shows.
   *
   * @param stagesDone how many of the stages are over
   * @param endedEarly why the other stages did not run
   * @param verdict absent until it has ended
   */
  public record Summary(
      String id,
      String nodes,
      String author,
      Instant startedAt,
      List<String> stages,
      int stagesDone,
      @Nullable Instant endedAt,
      @Nullable String endedEarly,
      @Nullable TestVerdict verdict) {}

  /**
   * One node, with the hardware that it had at the start.
   *
   * @param wasHeld whether it was on hold at the start. Only a later hold ends its tests.
   * @param dropped why it takes no part in the later stages
   * @param results the worst of each device in each test
   */
  public record Node(
      String name,
      boolean simulated,
      @Nullable String product,
      @Nullable String serial,
      List<Gpu> gpus,
      List<Port> ports,
      Map<String, String> versions,
      String bootId,
      boolean wasHeld,
      @Nullable String dropped,
      List<TestResult> results,
      TestVerdict verdict) {}

  /** The body of {@code GET acceptance-tests}, newest first. */
  public record Page(List<Summary> acceptances) {}
}
