package io.rackmedic.collector.testing;

import io.rackmedic.collector.policy.machine.Planner;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One stage of an acceptance. Its word is stored. */
enum AcceptanceStage implements Word {
  PROFILE,
  GPU,
  BURN,
  COPIES,
  FABRIC,
  NCCL,
  CABLING,
  HEALTH;

  private static final Duration USUAL = Duration.ofMinutes(30);
  private static final Duration LONGEST = Duration.ofDays(3);

  /**
   * A restart repeats at most this much, and the links are tested between the burns, while the node
   * is hot.
   */
  private static final Duration LONGEST_BURN = Duration.ofHours(1);

  private static Duration durationOf(TestRequest request) {
    Duration duration = request.duration() == null ? USUAL : Durations.parse(request.duration());
    if (duration.compareTo(Action.TestBurn.SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
      throw new BadInputException(
          "An acceptance lasts from "
              + Durations.format(Action.TestBurn.SHORTEST)
              + " to "
              + Durations.format(LONGEST)
              + ".");
    }
    return duration;
  }

  private static int rounds(TestRequest request) {
    return (int) Math.ceilDiv(durationOf(request).toSeconds(), LONGEST_BURN.toSeconds());
  }

  static List<AcceptanceStage> allOf(TestRequest request) {
    var stages = new ArrayList<>(List.of(PROFILE, GPU));
    Collections.nCopies(rounds(request), List.of(BURN, COPIES, FABRIC, NCCL))
        .forEach(stages::addAll);
    stages.addAll(List.of(CABLING, HEALTH));
    return List.copyOf(stages);
  }

  /** Empty if it only judges what the collector knows. */
  Optional<TestRequest> test(TestRequest acceptance) {
    String nodes = acceptance.nodes();
    return Optional.ofNullable(
        switch (this) {
          case GPU -> TestRequest.of(TestRequest.Kind.GPU, nodes);
          case BURN ->
              TestRequest.of(TestRequest.Kind.BURN, nodes)
                  .lasting(durationOf(acceptance).toSeconds() / rounds(acceptance) + "s");
          case COPIES -> TestRequest.of(TestRequest.Kind.COPIES, nodes);
          case FABRIC -> TestRequest.of(TestRequest.Kind.FABRIC, nodes);
          case NCCL ->
              TestRequest.of(TestRequest.Kind.NCCL, nodes).against(acceptance.profile(), null);
          case PROFILE, CABLING, HEALTH -> null;
        });
  }

  /**
   * Why the node is not put through it. Another fault would fail its all-reduce too, and slow its
   * partners.
   */
  Optional<TestResult> leavesOut(NodeState node, boolean hasFailed) {
    return Optional.ofNullable(
        switch (this) {
          case FABRIC ->
              Planner.testsFor(node, Stream.of(TestKind.LINK)).isEmpty()
                  ? TestResult.leftOut(TestKind.LINK, "", "the node has no RDMA port")
                  : null;
          case NCCL ->
              hasFailed
                  ? TestResult.leftOut(TestKind.NCCL, "", "it has failed another test")
                  : null;
          default -> null;
        });
  }
}
