package io.rackmedic.core.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node in brief, as the fleet's map and lists need it. Nothing in it changes with time alone.
 *
 * @param rack its {@code rack} label, or else its switch or block in Slurm's topology
 * @param status a {@link Status}'s word, or one that only a newer collector knows
 * @param fault the title of its worst fault
 * @param waitsFor what holds up its treatment or a repair
 * @param since when its treatment's phase began, or else when it fell silent
 * @param foreign someone else's drain, cordon or reservation
 * @param statuses all that apply, beginning with {@code status}
 * @param faults the titles of all its faults, worst first
 * @param guard the word for {@code waitsFor}, as in {@link Wait#guard}
 * @param stateId as in {@link NodeView#stateId}
 */
public record Tile(
    String name,
    @Nullable String rack,
    boolean up,
    Health health,
    String status,
    boolean simulated,
    @Nullable String fault,
    @Nullable String waitsFor,
    @Nullable Instant since,
    @Nullable Escalation summons,
    @Nullable Proposal proposal,
    @Nullable Hold hold,
    @Nullable String foreign,
    List<String> statuses,
    List<String> faults,
    List<HoldView> holds,
    @Nullable String guard,
    @Nullable String stateId) {
  /** What is happening to it. Where one must stand for all, it is the first that applies. */
  public enum Status implements Word {
    HELD,
    AWAY,
    QUARANTINED,
    INCIDENT,
    SILENT,
    DRAINING,
    HEALING,
    IN_SERVICE
  }

  /**
   * What an approval would set going.
   *
   * @param plan the id by which to approve just this
   * @param inIncident whether it is for an incident's faults, which should be fixed at their cause
   * @param paused whether it cannot begin yet, even if it is approved
   */
  public record Proposal(String plan, String steps, boolean inIncident, boolean paused) {
    private static Proposal of(String plan, String steps, String guard) {
      boolean inIncident = guard.equals(Wait.INCIDENT);
      return new Proposal(plan, steps, inIncident, !inIncident && !guard.equals(Wait.APPROVAL));
    }
  }

  public static Tile of(NodeView node, @Nullable String rack) {
    Remediation care = node.careOrNone();
    Treatment treatment = care.treatment();
    String foreign = care.scheduler() == null ? null : care.scheduler().foreign();
    List<String> statuses = statuses(node).stream().map(Status::word).toList();
    List<String> faults = node.faults().stream().map(Finding::title).toList();
    Wait wait = care.waitsFor();
    WaitingRepair repair = node.waiting().isEmpty() ? null : node.waiting().getFirst();
    return new Tile(
        node.name(),
        rack,
        node.up(),
        node.health(),
        statuses.getFirst(),
        node.simulated(),
        faults.isEmpty() ? null : faults.getFirst(),
        wait != null ? wait.reason() : repair == null ? null : repair.reason(),
        treatment != null ? treatment.since() : node.up() ? null : node.lastReport(),
        care.summons(),
        proposal(node),
        node.hold(),
        foreign,
        statuses,
        faults,
        node.allHolds(),
        wait != null ? wait.guard() : repair == null ? null : repair.guard(),
        node.stateId());
  }

  private static List<Status> statuses(NodeView node) {
    List<Status> all = Stream.of(Status.values()).filter(status -> applies(status, node)).toList();
    return all.isEmpty() ? List.of(Status.IN_SERVICE) : all;
  }

  private static boolean applies(Status status, NodeView node) {
    Remediation care = node.careOrNone();
    Treatment treatment = care.treatment();
    Treatment.Phase phase = treatment == null ? null : treatment.phase();
    return switch (status) {
      case HELD -> node.hold() != null || isHeldInScheduler(node) || isDrainedByHand(treatment);
      case AWAY -> care.away() != null;
      case QUARANTINED -> phase == Treatment.Phase.QUARANTINED && !isDrainedByHand(treatment);
      case INCIDENT -> care.incident() != null;
      case SILENT -> !node.up() && care.away() == null;
      case DRAINING -> phase == Treatment.Phase.DRAINING || care.waitsForJobs();
      case HEALING ->
          node.repair() != null
              || (treatment != null
                  && (treatment.keepsNodeOut() || phase == Treatment.Phase.REPAIRING)
                  && phase != Treatment.Phase.QUARANTINED
                  && !applies(Status.DRAINING, node));
      case IN_SERVICE -> false;
    };
  }

  private static boolean isDrainedByHand(@Nullable Treatment treatment) {
    return treatment != null
        && treatment.phase() == Treatment.Phase.QUARANTINED
        && Boolean.TRUE.equals(treatment.drainedByHand());
  }

  private static boolean isHeldInScheduler(NodeView node) {
    Remediation care = node.careOrNone();
    // Beneath a claim that stops no repair, a treatment or a silence says more.
    boolean nothingElse = node.up() && care.treatment() == null && care.incident() == null;
    return requireNonNullElse(care.scheduler(), SchedulerStatus.ABSENT)
        .hasClaim(claim -> claim.stopsRepairs() || (nothingElse && claim.blocksJobs()));
  }

  private static @Nullable Proposal proposal(NodeView node) {
    Remediation care = node.careOrNone();
    Wait wait = care.waitsFor();
    if (care.treatment() != null && wait != null && wait.plan() != null) {
      return Proposal.of(wait.plan(), care.treatment().plan(), wait.guard());
    }
    for (WaitingRepair waiting : node.waiting()) {
      if (waiting.plan() != null) {
        return Proposal.of(waiting.plan(), waiting.action().title(), waiting.guard());
      }
    }
    return null;
  }
}
