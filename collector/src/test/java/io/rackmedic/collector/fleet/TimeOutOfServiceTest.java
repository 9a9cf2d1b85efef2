package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import org.junit.jupiter.api.Test;

/** What the history says of how long a node was out of service. */
class TimeOutOfServiceTest extends HealingTestBase {
  private HistoryEntry returned() {
    untilBack(n1);
    try (var archive = new HistoryReader(harness.database)) {
      return archive.history("n1", Long.MAX_VALUE, 1000).history().stream()
          .filter(entry -> entry.type().equals("returned"))
          .findFirst()
          .orElseThrow();
    }
  }

  @Test
  void itCountsFromTheDrainThroughAnOperatorsReturnAndARestart() {
    open(2, AUTO + "ladders: {gpu-reset: {steps: []}}");
    until(n1.has(FakeNode.XID), Treatment.Phase.QUARANTINED);
    minutes(6);
    restart();
    command(n1, new Input.Returned("ada", true));
    assertThat(returned().summary()).matches("it is back in service, after 6m\\ds");
  }

  @Test
  void theWaitForAnApprovalInServiceIsNoPartOfIt() {
    open(1, BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(10);
    command(n1, new Input.Approved("ada", null));
    HistoryEntry entry = returned();
    assertThat(entry.seconds()).isBetween(20L, 59L);
    assertThat(entry.summary()).endsWith("after " + entry.seconds() + "s");
  }

  @Test
  void theWaitForAnApprovalUnderADrainIs() {
    open(1, "automation: contain\n" + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(10);
    command(n1, new Input.Approved("ada", null));
    assertThat(returned().seconds()).isBetween(620L, 659L);
  }

  @Test
  void noneIsGivenForANodeThatTheSchedulerHadTakenOutAtAnUnknownTime() {
    open(1, BRISK);
    queue.claims.put(
        "n1",
        new ForeignClaim(
            ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true, "Kill task failed"));
    minutes(6);
    command(n1, new Input.Returned("ada", true));
    assertThat(returned().summary()).isEqualTo("it is back in service");
  }
}
