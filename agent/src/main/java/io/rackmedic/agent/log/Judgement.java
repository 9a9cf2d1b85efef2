package io.rackmedic.agent.log;

import io.rackmedic.core.finding.FaultStatus;

/**
 * Where a logged fault stands on a running node.
 *
 * @param reason for people; empty while it is active
 */
public record Judgement(FaultStatus status, String reason) {
  static final Judgement ACTIVE = new Judgement(FaultStatus.ACTIVE, "");

  static Judgement over(String reason) {
    return new Judgement(FaultStatus.OVER, reason);
  }

  static Judgement ignored(String reason) {
    return new Judgement(FaultStatus.IGNORED, reason);
  }

  static Judgement unconfirmed(String reason) {
    return new Judgement(FaultStatus.UNCONFIRMED, reason);
  }
}
