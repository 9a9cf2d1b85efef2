package io.rackmedic.core.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Word;
import java.time.Instant;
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
    @Nullable String foreign) {
  /** What is happening to it. The first that applies is taken. */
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
   */
  public record Proposal(String plan, String steps) {}

  public static Tile of(NodeView node, @Nullable String rack) {
    Remediation care = node.careOrNone();
    Treatment treatment = care.treatment();
    String foreign = care.scheduler() == null ? null : care.scheduler().foreign();
    return new Tile(
        node.name(),
        rack,
        node.up(),
        node.health(),
        status(node).word(),
        node.simulated(),
        node.findings().isEmpty() || !node.findings().getFirst().isOpenFault()
            ? null
            : node.findings().getFirst().title(),
        care.waitsFor() != null
            ? care.waitsFor().reason()
            : node.waiting().isEmpty() ? null : node.waiting().getFirst().reason(),
        treatment != null ? treatment.since() : node.up() ? null : node.lastReport(),
        care.summons(),
        proposal(node),
        node.hold(),
        foreign);
  }

  private static Status status(NodeView node) {
    Remediation care = node.careOrNone();
    Treatment.Phase phase = care.treatment() == null ? null : care.treatment().phase();
    SchedulerStatus scheduler = requireNonNullElse(care.scheduler(), SchedulerStatus.ABSENT);
    // Beneath a claim that stops no repair, a treatment or a silence says more.
    boolean nothingElse = node.up() && care.treatment() == null && care.incident() == null;
    if (node.hold() != null
        || scheduler.hasClaim(
            claim -> claim.stopsRepairs() || (nothingElse && claim.blocksJobs()))) {
      return Status.HELD;
    }
    if (care.away() != null) {
      return Status.AWAY;
    }
    if (phase == Treatment.Phase.QUARANTINED) {
      return Status.QUARANTINED;
    }
    if (care.incident() != null) {
      return Status.INCIDENT;
    }
    if (!node.up()) {
      return Status.SILENT;
    }
    if (phase == Treatment.Phase.DRAINING) {
      return Status.DRAINING;
    }
    return care.isOutOfService() || node.repair() != null || phase == Treatment.Phase.REPAIRING
        ? Status.HEALING
        : Status.IN_SERVICE;
  }

  private static @Nullable Proposal proposal(NodeView node) {
    Remediation care = node.careOrNone();
    Wait wait = care.waitsFor();
    if (care.treatment() != null && wait != null && wait.plan() != null) {
      return new Proposal(wait.plan(), care.treatment().plan());
    }
    for (WaitingRepair waiting : node.waiting()) {
      if (waiting.plan() != null) {
        return new Proposal(waiting.plan(), waiting.action().title());
      }
    }
    return null;
  }
}
