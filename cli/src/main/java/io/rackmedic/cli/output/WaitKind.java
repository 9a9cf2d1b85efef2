package io.rackmedic.cli.output;

import io.rackmedic.core.text.Word;
import java.util.Optional;

/**
 * The waits that the command line knows by their word, each with a phrase short enough for a table.
 * For any other, the collector's own reason is shown.
 */
public enum WaitKind implements Word {
  HOLD("paused by a hold"),
  STOPPED("paused because automation is stopped"),
  FOREIGN_HOLD("paused by someone else's work on the node"),
  CLONED("paused because two machines claim its name"),
  OBSERVE("not acted on, because automation is set to observe"),
  QUARANTINE("no repair is left to try"),
  APPROVAL("waiting for approval"),
  JOBS("waiting for jobs to end"),
  INCIDENT("waiting for the incident to end"),
  SCHEDULER_DOWN("waiting for the scheduler to answer"),
  STORE_DOWN("waiting for the collector's database"),
  OUT_OF_SERVICE_LIMIT("blocked by the limit on nodes out of service"),
  FLEET_LIMIT("blocked by the fleet's repair limit"),
  NODE_LIMIT("blocked by the node's repair limit"),
  ATTEMPTS_SPENT("no attempts are left"),
  BACKOFF("waiting before the next attempt"),
  SETTLING("waiting to see whether the repair worked"),
  SILENT("waiting for the agent to reconnect");

  private final String phrase;

  WaitKind(String phrase) {
    this.phrase = phrase;
  }

  public static Optional<WaitKind> of(String guard) {
    return Word.find(WaitKind.class, guard);
  }

  static String describe(String guard, String reason) {
    return of(guard).map(kind -> kind.phrase).orElse(reason);
  }

  boolean pausesFleet() {
    return this == STOPPED || this == SCHEDULER_DOWN;
  }

  /** Whether only an operator can end it, even though the node pages nobody for it. */
  public boolean lastsUntilAnOperatorActs() {
    return switch (this) {
      case HOLD, STOPPED, CLONED, FOREIGN_HOLD, OBSERVE, QUARANTINE -> true;
      default -> false;
    };
  }
}
