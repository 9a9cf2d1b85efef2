package io.rackmedic.collector.policy.node;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node as the policy sees it. */
public record NodeState(
    String name,
    Agent agent,
    Connection connection,
    Hardware hardware,
    Reported reported,
    CollectorFindings own,
    Faults faults,
    Scores scores,
    Holds holds,
    Repairs repairs,
    PowerState power,
    SchedulerState scheduler,
    TestUse testUse,
    Waits waits,
    Summary summary,
    Maintenance maintenance,
    @Nullable TreatmentState treatment) {

  /** One of its components. */
  public interface Part {}

  /**
   * What the agent said in its last hello, and how far its events have been taken in.
   *
   * @param mayBeDrained absent until a hello has been heard
   */
  public record Agent(
      String version,
      boolean simulated,
      String bootId,
      String spoolId,
      long sequence,
      @Nullable Boolean mayBeDrained)
      implements Part {

    public Agent at(long sequence) {
      return new Agent(version, simulated, bootId, spoolId, sequence, mayBeDrained);
    }
  }

  /** What the agent has found. It outlasts silence and restarts. */
  public record Reported(
      List<Finding> findings, List<BlindSpot> blindSpots, List<String> limitations)
      implements Part {
    public Stream<Finding> openFaults() {
      return findings.stream().filter(Finding::isOpenFault);
    }

    public boolean hides(Finding finding) {
      return BlindSpot.hides(blindSpots, finding);
    }
  }

  /** The test that has reserved the node, and the id of its order that is not yet answered. */
  public record TestUse(@Nullable Reservation reservation, @Nullable String orderId)
      implements Part {
    public TestUse withOrder(@Nullable String id) {
      return new TestUse(reservation, id);
    }
  }

  /**
   * What the last step worked out for others to read.
   *
   * @param notReady why a test's order must wait, while the node is reserved
   * @param away why its silence is expected
   * @param failedInService the fault with which it still takes jobs, once a person must be told
   * @param error what the collector itself failed with on this node, which stays as it was
   */
  public record Summary(
      @Nullable String notReady,
      @Nullable String away,
      Map<String, Double> scores,
      @Nullable Finding failedInService,
      @Nullable String error)
      implements Part {}

  public static NodeState unseen(String name, Instant now) {
    return new NodeState(
        name,
        new Agent("", false, "", "", 0, null),
        new Connection(now, null, null, false),
        new Hardware(Inventory.EMPTY, Baseline.EMPTY, Map.of()),
        new Reported(List.of(), List.of(), List.of()),
        new CollectorFindings(List.of(), List.of(), List.of(), Map.of(), List.of()),
        new Faults(List.of()),
        new Scores(Map.of()),
        Holds.NONE,
        new Repairs(null, List.of(), List.of(), null),
        PowerState.NONE,
        new SchedulerState(null, DesiredSchedulerState.UNDECIDED, null, null),
        new TestUse(null, null),
        new Waits(null, false, Instant.EPOCH, List.of()),
        new Summary(null, null, Map.of(), null, null),
        Maintenance.NONE,
        null);
  }

  public NodeState with(Part part) {
    return with(part, treatment);
  }

  public NodeState withTreatment(@Nullable TreatmentState other) {
    return with(agent, other);
  }

  private NodeState with(Part part, @Nullable TreatmentState treatment) {
    return new NodeState(
        name,
        part instanceof Agent it ? it : agent,
        part instanceof Connection it ? it : connection,
        part instanceof Hardware it ? it : hardware,
        part instanceof Reported it ? it : reported,
        part instanceof CollectorFindings it ? it : own,
        part instanceof Faults it ? it : faults,
        part instanceof Scores it ? it : scores,
        part instanceof Holds it ? it : holds,
        part instanceof Repairs it ? it : repairs,
        part instanceof PowerState it ? it : power,
        part instanceof SchedulerState it ? it : scheduler,
        part instanceof TestUse it ? it : testUse,
        part instanceof Waits it ? it : waits,
        part instanceof Summary it ? it : summary,
        part instanceof Maintenance it ? it : maintenance,
        treatment);
  }

  /** Nothing more is decided for it until a new report has been taken in. */
  public NodeState frozen(String why, boolean connected) {
    var failed =
        new Summary(summary.notReady, summary.away, summary.scores, summary.failedInService, why);
    return with(connected ? connection.overtaken() : connection.with(null)).with(failed);
  }

  public Instant lastHeard() {
    return connection.lastHeard();
  }

  public boolean isUp() {
    return connection.report() != null;
  }

  public boolean isDead() {
    return !isUp()
        && faults.find(Fault.DEATH).filter(fault -> fault.onset().isAfter(lastHeard())).isPresent();
  }

  /** When it was found dead, if it still is. */
  public Optional<Instant> diedAt() {
    return faults.find(Fault.DEATH).filter(_ -> isDead()).map(Fault::onset);
  }

  public String bootId() {
    return agent.bootId();
  }

  public Inventory inventory() {
    return hardware.inventory();
  }

  /** The agent's and the collector's own, worst first. */
  public List<Finding> findings() {
    return own.findings().isEmpty()
        ? reported.findings()
        : Finding.worstOfEach(allFindings().toList());
  }

  public Stream<Finding> allFindings() {
    return Stream.concat(reported.findings().stream(), own.findings().stream());
  }

  public Stream<Finding> openFaults() {
    return allFindings().filter(Finding::isOpenFault);
  }

  public List<Finding> openFaults(Predicate<Finding> sort) {
    return openFaults().filter(sort).toList();
  }

  /** The open faults that its treatment is for. */
  public List<Finding> faultsUnderTreatment() {
    return openFaults(fault -> treatment != null && fault.isAmong(treatment.evidence()));
  }

  /** The step of its treatment that has run, and is not yet known to have worked. */
  public @Nullable Repair attempt() {
    return treatment == null ? null : treatment.phase().attempt();
  }

  /** What would be a failure, if the node had not just booted or been repaired. */
  public Optional<Finding> failureInGrace() {
    return reported.findings().stream()
        .filter(finding -> finding.status() == FaultStatus.IN_GRACE)
        .filter(finding -> finding.severity() == Severity.FAILED)
        .findFirst();
  }

  public Optional<Instant> lastFlap(String port) {
    var key = new Scores.Key(Scores.Kind.FLAPS, hardware.subjectOf(port));
    return Optional.ofNullable(scores.all().get(key)).map(Decay.Score::at);
  }

  public Health health() {
    return Health.of(
        findings(), isUp() && reported.blindSpots().isEmpty() && own.blindSpots().isEmpty());
  }

  /** An incident, if incidents explain all that is left of what the treatment is for. */
  public Optional<Incident> coveringIncident() {
    List<Finding> evidence =
        treatment == null || treatment.isOrdered() ? List.of() : treatment.evidence();
    List<Finding> left = openFaults(fault -> Symptoms.isAmong(fault, evidence));
    return left.isEmpty() || !left.stream().allMatch(faults::isInIncident)
        ? Optional.empty()
        : faults.incidentOf(left.getFirst().key());
  }

  public Optional<Hold> hold() {
    return Optional.ofNullable(holds.stack().isEmpty() ? holds.local() : holds.central());
  }

  /** Whether a person has taken it in hand, and so need not be told about it. */
  public boolean isInPersonsHands() {
    return hold().isPresent() || scheduler.hasClaim(ForeignClaim::mutesAlerts);
  }

  /** Whether a hold, or someone's work through the scheduler, may be behind what it shows. */
  public boolean isInOtherHands() {
    return hold().isPresent() || scheduler.foreignWork().isPresent();
  }

  /** The same, if that also keeps it from jobs, or if a rollout may be behind it. */
  public boolean isBeingWorkedOn() {
    return hold().isPresent()
        || isMidUpgrade()
        || scheduler.hasClaim(claim -> claim.stopsRepairs() && claim.blocksJobs())
        || scheduler.power() != SchedulerStatus.Power.ON;
  }

  /** Its place in a rollout, from its drain until it has passed or failed. */
  public Optional<Upgrade> upgradeUnderWay() {
    return Optional.ofNullable(maintenance.upgrade())
        .filter(upgrade -> upgrade.stage() == Upgrade.Stage.UNDER_WAY);
  }

  /** Whether its treatment is one that a rollout opened, whatever has become of that. */
  public boolean isOutForRollout() {
    Upgrade upgrade = maintenance.upgrade();
    return upgrade != null && treatment != null && treatment.id().equals(upgrade.treatment());
  }

  /** Whether a rollout's step may have changed it, and it is not yet back. */
  public boolean isMidUpgrade() {
    return isOutForRollout()
        && (repairs.running() != null || !requireNonNull(treatment).log().repairsRun().isEmpty());
  }

  /** Whether a treatment keeps it from taking jobs. */
  public boolean isKeptOut() {
    return treatment != null && treatment.keepsNodeOut();
  }

  public boolean waitsForPart() {
    return treatment != null
        && isIn(Phase.Quarantined.class)
        && treatment.acknowledgedBy() != null
        && !treatment.isDrainedByHand();
  }

  public boolean isOutOfService() {
    return isDead() || isKeptOut();
  }

  public boolean isIn(Class<? extends Phase> phase) {
    return treatment != null && phase.isInstance(treatment.phase());
  }

  /** A node that a person has taken over may wait for weeks, and must not stop other drains. */
  public boolean countsTowardsLimit() {
    boolean takenOver =
        isInPersonsHands()
            || (treatment != null && treatment.acknowledgedBy() != null)
            || faults.find(Fault.DEATH).filter(Fault::declined).isPresent();
    return isOutOfService() && !(takenOver && (isDead() || isIn(Phase.Quarantined.class)));
  }

  /** Whether the passing of time can change anything before the next heartbeat would. */
  public boolean awaitsTime() {
    boolean mayBeAway =
        connection.leftAt() != null
            && (summary.away() != null
                || scheduler.desired().equals(DesiredSchedulerState.UNDECIDED));
    return repairs.running() != null
        || hold().isPresent()
        || !waits.remedies().isEmpty()
        || treatment != null
        || testUse.reservation() != null
        || scheduler.lostSince() != null
        || connection.isCatchingUp()
        || (!isUp() && (mayBeAway || health() == Health.FAILED));
  }
}
