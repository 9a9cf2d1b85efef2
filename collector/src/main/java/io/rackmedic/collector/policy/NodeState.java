package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.NodeReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node as the policy sees it.
 *
 * @param repair the one under way
 */
public record NodeState(
    String name,
    NodeRecord stored,
    Instant lastHeard,
    @Nullable Session session,
    @Nullable Repair repair,
    List<WaitingRepair> waiting,
    @Nullable Reservation reservation) {
  public static NodeState unseen(String name, Instant now) {
    return restored(name, NodeRecord.NEW, now, null);
  }

  public static NodeState restored(
      String name, NodeRecord stored, Instant lastHeard, @Nullable Repair repair) {
    return new NodeState(name, stored, lastHeard, null, repair, List.of(), null);
  }

  public boolean isUp() {
    return session != null && session.report() != null;
  }

  /** Whether the passing of time can change anything. */
  public boolean awaitsTime() {
    return repair != null || stored.hold() != null || !waiting.isEmpty();
  }

  /** The agent's and the collector's own, worst first. */
  public List<Finding> findings() {
    return both(stored.findings(), stored.judged().findings(), Finding::worstOfEach);
  }

  private List<BlindSpot> blindSpots() {
    return both(stored.blindSpots(), stored.judged().blindSpots(), all -> all);
  }

  private static <T> List<T> both(
      List<T> reported, List<T> judged, UnaryOperator<List<T>> arrange) {
    return judged.isEmpty()
        ? reported
        : arrange.apply(Stream.concat(reported.stream(), judged.stream()).toList());
  }

  public Health health() {
    return Health.of(findings(), isUp() && blindSpots().isEmpty());
  }

  /** Why it cannot take part in a test at all. */
  public Optional<String> whyNotTestable(ActionType test) {
    if (session == null || !isUp()) {
      return Optional.of("its agent is not connected");
    }
    return session.actions().contains(test.word())
        ? Optional.empty()
        : Optional.of(
            "its agent is not root, is too old, or has settings that forbid " + test.word());
  }

  /** Why a test's order must wait. */
  public Optional<String> whyNotReadyForTest(Instant now) {
    return repair != null || session == null || session.freshReport().isEmpty()
        ? Optional.of("a repair or a test is still running there")
        : Optional.empty();
  }

  /** Whether it can be borrowed: nothing is wrong with it, and nobody seems to be using it. */
  public boolean isSpare() {
    NodeReport report = session == null ? null : session.report();
    return report != null
        && !Boolean.TRUE.equals(report.working())
        && health() == Health.HEALTHY
        && stored.hold() == null
        && repair == null;
  }

  public NodeView view(Map<String, String> labels) {
    return new NodeView(
        name,
        isUp(),
        health(),
        stored.simulated(),
        lastHeard,
        stored.agentVersion(),
        labels,
        findings(),
        blindSpots(),
        stored.limitations(),
        stored.inventory().gpus(),
        stored.inventory().ports(),
        stored.inventory().versions(),
        stored.hold(),
        repair,
        waiting,
        stored.judged().tests());
  }
}
