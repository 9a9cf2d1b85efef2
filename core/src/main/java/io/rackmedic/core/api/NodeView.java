package io.rackmedic.core.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as the collector knows it. For a node that is not up, this is what it last said.
 *
 * @param hold the collector's hold that lasts longest, or else the node's own
 * @param waiting the repairs that its faults call for and that are not running, with the reason
 * @param tests the latest result for each device and probe
 * @param holds all of its holds: the collector's, oldest first, and then the node's own
 * @param stateId changes with its faults, treatment and holds. A command that gives it is refused
 *     once it has changed. An older collector sends none.
 */
public record NodeView(
    String name,
    boolean up,
    Health health,
    boolean simulated,
    Instant lastReport,
    String agentVersion,
    Map<String, String> labels,
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    List<String> limitations,
    List<Gpu> gpus,
    List<Port> ports,
    Map<String, String> versions,
    @Nullable Hold hold,
    @Nullable Repair repair,
    List<WaitingRepair> waiting,
    List<TestResult> tests,
    @Nullable Remediation care,
    List<HoldView> holds,
    @Nullable String stateId) {
  /** An older collector sends none. */
  public Remediation careOrNone() {
    return requireNonNullElse(care, Remediation.NONE);
  }

  /** An older collector tells of one hold, which has no id. */
  public List<HoldView> allHolds() {
    return holds.isEmpty() && hold != null ? List.of(HoldView.of("", hold, false)) : holds;
  }

  /** Whether the scheduler has taken it out by itself, and nothing is going to put it back. */
  public boolean isLeftOut() {
    SchedulerStatus scheduler = careOrNone().scheduler();
    return up
        && scheduler != null
        && scheduler.hasClaim(ForeignClaim::isLiftable)
        && !careOrNone().isOutOfService();
  }

  /** The findings that are more than information. */
  public List<Finding> faults() {
    return findings.stream().filter(finding -> finding.isOpenFault()).toList();
  }

  /**
   * The body of {@code GET nodes}.
   *
   * @param next pass it as {@code after} for the next page
   */
  public record Page(List<NodeView> nodes, @Nullable String next) {}
}
