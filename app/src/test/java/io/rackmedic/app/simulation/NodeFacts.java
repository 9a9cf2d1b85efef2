package io.rackmedic.app.simulation;

import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The referee's own record of one node. */
final class NodeFacts {
  /** What the referee has counted about one fault. */
  static final class FaultRecord {
    /** For how long the collector could have known of it. */
    Duration knowable = Duration.ZERO;

    /** When the collector had had time to detect it; null until then. */
    Instant knownAt;

    /** As {@code knowable}, but counted from the end of the last hold or claim. */
    Duration knowableUnclaimed = Duration.ZERO;

    Instant knownUnclaimedAt;

    /** For how long it has been knowable, with the node in service and nobody told. */
    Duration unhandledFor = Duration.ZERO;

    /** Whether an operator has said that nothing is to be done about it. */
    boolean declined;
  }

  /**
   * What operators have said. A command that may not have been stored counts in the collector's
   * favour.
   */
  static final class Commands {
    boolean held;
    boolean mayBeHeld;

    /** A second person's short hold, beside the first's. */
    Instant heldByColleagueUntil = Instant.EPOCH;

    boolean approved;

    /** A repair or a return, until the node is back. */
    boolean ordered;

    /** Whether it is to return without a test. */
    boolean returnsUntested;

    boolean acknowledged;
    boolean operatorIntervened;

    Commands copy() {
      var copy = new Commands();
      copy.held = held;
      copy.heldByColleagueUntil = heldByColleagueUntil;
      copy.mayBeHeld = mayBeHeld;
      copy.approved = approved;
      copy.ordered = ordered;
      copy.returnsUntested = returnsUntested;
      copy.acknowledged = acknowledged;
      copy.operatorIntervened = operatorIntervened;
      return copy;
    }
  }

  final Map<Fault, FaultRecord> faults = new LinkedHashMap<>();
  Commands commands = new Commands();

  /** The last moment at which it had a fault or did not run. */
  Instant unsoundAt = Instant.EPOCH;

  /** The last moment at which it had a fault. */
  Instant faultyAt = Instant.EPOCH;

  /** Whether the collector has taken it out of service, other than as a test's partner. */
  boolean takenOut;

  /** Why it must pass a test before it is given back; null if it need not. */
  String needsTestAfter;

  /** Whether it has been through something for which it may be drained and tested, sound or not. */
  boolean mayBeTested;

  /** The tests whose last run failed. */
  final Set<TestKind> failedTests = EnumSet.noneOf(TestKind.class);

  /** Whether its agent died during a repair, and so cannot know that the repair has worked. */
  boolean repairInterrupted;

  /** Whether it has passed a test since it booted and since the scheduler last acted on it. */
  boolean testedSinceSchedulerActed = true;

  /** Whether the collector's reason has replaced that of the scheduler's own drain. */
  boolean replacedSchedulersReason;

  /** Whether it has crashed, and the collector has not had time to detect that. */
  boolean crashUnreported;

  /** Whether an operator has given it back while it was dead. */
  boolean deathDeclined;

  /** Only a soak can then show that the flapping is over, however long its repair must wait. */
  boolean flappedWhileOut;

  /** Whether its last order was a soak. A short link test does not show flapping. */
  boolean soaking;

  /** As of the end of the last step. */
  boolean wasMarkedOut;

  Duration markedOutFor = Duration.ZERO;
  Duration reportingFor = Duration.ZERO;
  Duration lookedDeadFor = Duration.ZERO;
  Duration deadUnreportedFor = Duration.ZERO;

  /** Whether a hook has forbidden the last repair. */
  boolean vetoed;

  int drains;
  int crashes;
  int boots;
  int failedAttempts;

  /**
   * What the last poll showed. Busy and taking jobs count only if they have been true ever since.
   */
  boolean knownClaimed;

  boolean knownBusy;
  boolean knownToTakeJobs;
}
