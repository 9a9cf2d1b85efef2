package io.rackmedic.collector.store;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Ticket;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Part;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.wire.MachineIdentity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A node as it is stored, apart from its history and repairs. The names are a released format,
 * which docs/formats.md describes. {@link NodeDocuments} converts to and from the policy's state.
 *
 * @param sequence of the last event taken from the spool {@code spoolId}
 * @param hold of the collector's holds, the one that lasts longest
 * @param holds all of them, oldest first; present from when the node has two until it has none
 */
public record NodeDocument(
    String agentVersion,
    boolean simulated,
    String bootId,
    String spoolId,
    long sequence,
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    List<String> limitations,
    Inventory inventory,
    Baseline baseline,
    @Nullable Hold hold,
    List<Attempt> attempts,
    @Nullable Approval approval,
    @Nullable Judgements judgements,
    @Nullable Background background,
    @Nullable List<Hold> holds,
    @Nullable Power power,
    @Nullable Work work) {

  /** Absent if the node is in no rollout, and has no ticket and no part that was just replaced. */
  public record Work(
      @Nullable StoredUpgrade upgrade, @Nullable Ticket ticket, List<Part.Swap> swaps) {}

  /** Its place in a rollout. */
  public record StoredUpgrade(
      String rollout,
      String stage,
      @Nullable String treatment,
      @Nullable String profile,
      String detail,
      Instant since) {}

  /** A repair that has ended. Its action is the type's word, and then any target. */
  public record Attempt(String action, Outcome outcome, Instant endedAt) {}

  /** Absent if the node allows no power cycle, and none is under way. */
  public record Power(boolean allowed, @Nullable Boolean silentAtOrder, @Nullable Cycle cycle) {}

  /** How far the node's running repair has come, if that is a power cycle. */
  public record Cycle(
      String stage,
      long epoch,
      Instant since,
      MachineIdentity identity,
      boolean wasUp,
      List<Step> steps,
      @Nullable String problem) {}

  /** The approved plan of a remedy. */
  public record Approval(String plan, Instant until) {}

  /** What the collector itself has found. */
  public record Judgements(
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      List<TestResult> tests,
      Map<String, String> accepted,
      List<Alert> alerts) {}

  /** The latest that Alertmanager has said of one alert. */
  public record Alert(
      String id,
      Finding finding,
      Instant startsAt,
      @Nullable Instant resolvedAt,
      Instant heardAt,
      Instant freshUntil) {}

  /**
   * All that healing keeps.
   *
   * @param flaps like {@code offences}, by a device's name or by a part's identity, which has a
   *     space
   * @param faults absent before schema 4
   */
  public record Background(
      @Nullable StoredTreatment treatment,
      Map<String, Score> flaps,
      Map<String, Score> offences,
      Map<String, String> parts,
      List<Cure> cures,
      @Nullable List<StoredFault> faults,
      @Nullable Instant leftAt,
      boolean bootUnexplained,
      @Nullable Hold localHold,
      @Nullable Boolean mayBeDrained) {}

  /** A count that fades, as of its last event. */
  public record Score(double value, Instant at) {}

  /** The step after which a ladder's fault was gone. */
  public record Cure(String ladder, Set<String> parts, ActionType step, Instant at) {}

  /** An open fault. */
  public record StoredFault(
      Finding.Key key,
      Instant onset,
      @Nullable Incident incident,
      boolean declined,
      boolean predatesLadder) {}

  /**
   * A treatment.
   *
   * @param tried each line is a time, a space and a text
   * @param ran the repairs that have run; absent before schema 5
   * @param outSince since when the node has been out of service, where that is known
   */
  public record StoredTreatment(
      String id,
      String ladder,
      List<Finding> evidence,
      boolean drains,
      List<Action> steps,
      List<TestKind> tests,
      Treatment.Phase phase,
      Instant openedAt,
      Instant since,
      int next,
      @Nullable Repair attempt,
      int testsPassed,
      boolean unproven,
      List<String> tried,
      @Nullable String orderedBy,
      boolean heldSinceOrder,
      @Nullable String approved,
      @Nullable String verdict,
      Treatment.@Nullable TestState testState,
      @Nullable String acknowledgedBy,
      @Nullable List<ActionType> ran,
      @Nullable Instant outSince,
      @Nullable Boolean drainedByHand) {}
}
