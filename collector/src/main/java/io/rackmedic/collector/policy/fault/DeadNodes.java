package io.rackmedic.collector.policy.fault;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * Finds the node that both its agent and its scheduler have lost, while the others are well. That
 * is evidence, where silence alone is not.
 */
public final class DeadNodes {
  private static final String CHECK = "liveness";
  private static final String ADVICE =
      "Read its console and its BMC's log, then power-cycle it, unless 'rackmedic explain' shows"
          + " that Rackmedic does. Once it is drained and back, it is tested and returned. If it is"
          + " not drained, run 'rackmedic return'.";

  private DeadNodes() {}

  public static boolean isDeath(Finding finding) {
    return finding.check().equals(CHECK) && finding.is(FindingKind.NODE_DEAD);
  }

  /** The finding outlasts the node's return: only a test, or an operator, ends it. */
  public static void review(Transaction tx) {
    NodeState node = tx.node();
    boolean lost = !node.isUp() && node.scheduler().shows(SchedulerStatus::isUnresponsive);
    Instant lostSince = lost ? requireNonNullElse(node.scheduler().lostSince(), tx.now()) : null;
    tx.set(node.scheduler().withLostSince(lostSince));
    if (lostSince != null && !node.isDead() && hasDied(tx, lostSince)) {
      // It may have come back, and died again before it was tested.
      clear(tx);
      Findings.setOwn(tx, CHECK, List.of(finding(node)));
    } else if (node.isUp() && node.own().of(CHECK).stream().anyMatch(node.faults()::isDeclined)) {
      clear(tx);
    }
  }

  public static void clear(Transaction tx) {
    Findings.setOwn(tx, CHECK, List.of());
  }

  private static boolean hasDied(Transaction tx, Instant lostSince) {
    // An agent that has said hello counts as up only with its first report.
    return tx.hasPassed(lostSince, tx.healing().deadAfter())
        && tx.hasPassed(tx.node().lastHeard(), tx.healing().deadAfter())
        && tx.fleet().scheduler() == StepContext.Link.UP
        && tx.awayReason() == null
        && !tx.node().isInPersonsHands()
        && !tx.node().faults().isSilenceShared()
        && tx.fleet().areMostOthersHeard(tx.node().name());
  }

  private static Finding finding(NodeState node) {
    Instant since = node.lastHeard().truncatedTo(ChronoUnit.SECONDS);
    String evidence = "its agent fell silent at " + since + ", and the scheduler lost the node too";
    Finding.Key key = Fault.DEATH;
    return new Finding(key.kind(), Severity.FAILED, key.device(), null, evidence, ADVICE, CHECK);
  }
}
