package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node as the policy sees it.
 *
 * @param repair the one under way
 * @param error what the collector itself failed with on this node, which stays as it was meanwhile
 */
public record NodeState(
    String name,
    NodeRecord stored,
    Instant lastHeard,
    @Nullable Session session,
    @Nullable Repair repair,
    List<WaitingRepair> waiting,
    Passing passing,
    @Nullable String error) {

  public static NodeState unseen(String name, Instant now) {
    return restored(name, NodeRecord.NEW, now, null);
  }

  public static NodeState restored(
      String name, NodeRecord stored, Instant lastHeard, @Nullable Repair repair) {
    return new NodeState(name, stored, lastHeard, null, repair, List.of(), Passing.NONE, null);
  }

  /** Nothing more is decided for it until a new report has been taken in. */
  public NodeState frozen(String why, boolean connected) {
    return new NodeState(
        name,
        stored,
        lastHeard,
        session == null || !connected ? null : session.overtaken(),
        repair,
        waiting,
        passing,
        why);
  }

  public Faults faults() {
    return new Faults(stored.past().faults());
  }

  public boolean isDead() {
    return !isUp() && faults().hasDiedSince(lastHeard);
  }

  public boolean hasClaim(Predicate<ForeignClaim> sort) {
    return standing().filter(standing -> standing.hasClaim(sort)).isPresent();
  }

  public boolean isUp() {
    return session != null && session.report() != null;
  }

  /** Whether the passing of time can change anything before the next heartbeat would. */
  public boolean awaitsTime() {
    return repair != null
        || hold() != null
        || !waiting.isEmpty()
        || treatment() != null
        || reservation() != null
        || passing.lostSince() != null
        || (!isUp() && health() == Health.FAILED)
        || (session != null && session.isCatchingUp())
        || (!isUp()
            && stored.past().leftAt() != null
            && (passing.away() != null || passing.wish().equals(DesiredSchedulerState.UNDECIDED)));
  }

  public @Nullable Treatment treatment() {
    return stored.past().treatment();
  }

  public @Nullable Reservation reservation() {
    return passing.reservation();
  }

  /** The collector's, or else the node's own. */
  public @Nullable Hold hold() {
    return stored.hold() != null ? stored.hold() : stored.past().localHold();
  }

  public Optional<SchedulerStatus> standing() {
    return Optional.ofNullable(passing.observation()).map(Observation::standing);
  }

  /** Whether a person has taken it in hand, and so need not be told about it. */
  public boolean isInPersonsHands() {
    return hold() != null || hasClaim(ForeignClaim::mutesAlerts);
  }

  /**
   * Whether someone keeps it from jobs to work on it, so that its faults and its silence may be
   * their doing.
   */
  public boolean isBeingWorkedOn() {
    return hold() != null
        || hasClaim(claim -> claim.stopsRepairs() && claim.blocksJobs())
        || standing().filter(standing -> standing.power() != SchedulerStatus.Power.ON).isPresent();
  }

  public boolean isOutOfService() {
    return isDead() || Optional.ofNullable(treatment()).filter(Treatment::keepsNodeOut).isPresent();
  }

  /** A node that a person has taken over may wait for weeks, and must not stop other drains. */
  public boolean countsTowardsLimit() {
    Treatment treatment = treatment();
    boolean waitsForPerson =
        isDead() || (treatment != null && treatment.phase() == Treatment.Phase.QUARANTINED);
    boolean takenOver =
        isInPersonsHands()
            || (treatment != null && treatment.acknowledgedBy() != null)
            || faults().find(DeadNodes.FAULT).filter(Fault::declined).isPresent();
    return isOutOfService() && !(waitsForPerson && takenOver);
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
        ? standing()
            .filter(standing -> !standing.idle())
            .map(standing -> "it has " + standing.describeJobs())
        : Optional.of(
            "its agent is not root, is too old, or has settings that forbid " + test.word());
  }

  /** Whether it can be borrowed: nothing is wrong with it, and nobody seems to be using it. */
  public boolean isSpare() {
    NodeReport report = session == null ? null : session.report();
    return report != null
        && !Boolean.TRUE.equals(report.working())
        && health() == Health.HEALTHY
        && !isBeingWorkedOn()
        && !hasClaim(_ -> true)
        && repair == null
        && treatment() == null
        && standing().map(SchedulerStatus::known).orElse(true);
  }

  public NodeView view(Map<String, String> labels) {
    Reservation test = reservation();
    Escalation summons = Summonses.of(this).orElse(null);
    List<Incident> incidents = faults().incidents();
    var care =
        new Remediation(
            treatment(),
            passing.waitsFor(),
            standing().orElse(null),
            incidents.isEmpty() ? null : incidents.getFirst(),
            passing.away(),
            summons == null ? null : summons.reason(),
            summons,
            test == null ? null : test.author(),
            faults().all().stream()
                .filter(Fault::declined)
                .map(fault -> fault.key().title())
                .sorted()
                .toList(),
            passing.scores(),
            incidents,
            faults().all().stream()
                .filter(fault -> !fault.key().equals(Fault.SILENCE))
                .map(Fault::view)
                .toList(),
            passing.failedInService() == null ? null : true,
            isDead() ? true : null);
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
        hold(),
        repair,
        waiting,
        stored.judged().tests(),
        care);
  }
}
