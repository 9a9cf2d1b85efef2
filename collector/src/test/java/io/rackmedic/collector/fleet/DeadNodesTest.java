package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadNodesTest extends HealingTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"auto", "contain"})
  void aDeadNodeIsRecordedPagedCountedAndTestedBeforeItIsBack(String level) {
    open(3, "automation: " + level + "\n" + BRISK);
    die(n1);
    seconds(115);
    assertThat(n1.kinds()).isEmpty();
    seconds(10);
    restart();

    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED))
        .singleElement()
        .asString()
        .startsWith("node-dead");
    assertThat(n1.care().summons().cause()).isEqualTo("dead");
    assertThat(harness.fleet.view().summary().outOfService()).isEqualTo(1);
    assertThat(queue.drains).containsKey("n1");

    boot(n1);
    until(n1, Treatment.Phase.PROBATION);
    assertThat(n1.tests()).containsExactly("test-gpus", "test-link");
    assertThat(queue.claims).containsKey("n1");
    untilBack(n1);
    assertThat(queue.takesJobs(n1)).isTrue();
    assertThat(n1.kinds()).isEmpty();
  }

  @Test
  void anAgentThatIsBackBeforeSlurmdIsNoSecondDeath() {
    open(3, AUTO + BRISK);
    die(n1);
    minutes(3);
    n1.connect();
    seconds(5);
    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED))
        .singleElement()
        .asString()
        .startsWith("node-dead");
  }

  @Test
  void aFailedTestAfterItsReturnLeadsToARepair() {
    open(3, AUTO + BRISK);
    die(n1);
    minutes(3);
    n1.testVerdict = TestVerdict.FAILED;
    n1.effects.put(ActionType.RESET_GPU, () -> n1.testVerdict = TestVerdict.PASSED);
    boot(n1);
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(n1.kinds()).isEmpty();
  }

  @Test
  void underAssistItAsksAndAReturnTestsIt() {
    open(3, BRISK);
    die(n1);
    minutes(3);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.care().isOutOfService()).isTrue();

    queue.claims.clear();
    boot(n1);
    seconds(2);
    assertThat(n1.care().isFailedInService()).isFalse();
    minutes(2);
    assertThat(n1.care().isFailedInService()).isTrue();
    assertThatThrownBy(() -> command(n1, new Input.Accepted("ada", List.of("node-dead"))))
        .hasMessageContaining("rackmedic return");
    command(n1, new Input.Accepted("ada"));
    seconds(1);
    assertThat(n1.care().treatment().plan()).isEqualTo("drain; gpu and link test");
    command(n1, new Input.Returned("ada", false));
    untilBack(n1);
    assertThat(n1.tests()).hasSize(2);
    assertThat(n1.view().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void itUsesUpTheLimitUntilItIsAcknowledged() {
    open(3, AUTO + BRISK);
    die(n1);
    minutes(3);
    node(2).has(FakeNode.XID);
    assertThat(node(2).guard()).isEqualTo("out-of-service-limit");

    command(n1, new Input.Acknowledged("ada", "new mainboard"));
    seconds(2);
    assertThat(n1.care().summons()).isNull();
    assertThat(queue.drains).containsOnlyKeys("n1", "n2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatAPersonHasHeldOrDeclinedUsesUpNoLimit(boolean held) {
    open(3, AUTO + "overrides: [{nodes: n1, automation: assist}]");
    die(n1);
    minutes(3);
    if (held) {
      hold(n1);
    } else {
      command(n1, new Input.Rejected("ada"));
    }
    node(2).has(FakeNode.XID);
    seconds(2);
    assertThat(queue.drains).containsOnlyKeys("n2");
  }

  @Test
  void oneThatIsBackIsDeadAgainOnlyIfItIsLostAgain() {
    open(3, AUTO);
    die(n1);
    minutes(3);
    boot(n1);
    seconds(2);
    n1.shutDown();
    queue.unresponsive.add("n1");
    minutes(5);
    assertThat(n1.care().summons()).isNull();
    minutes(16);
    assertThat(n1.care().summons().cause()).isEqualTo("dead");
  }

  @Test
  void silenceAloneAHoldAndADarkRackAreNoDeaths() {
    open(12, AUTO + "labels: [{nodes: 'n[5-8]', set: {rack: b}}]");
    n1.crash();
    hold(node(2));
    die(node(2));
    minutes(3);
    nodes(5, 8).forEach(this::die);
    minutes(6);

    assertThat(fakeNodes.values()).allMatch(node -> node.kinds().isEmpty());
    assertThat(incidents()).singleElement().satisfies(open -> assertThat(open.nodes()).hasSize(4));
  }

  @Test
  void aMaintenanceReservationDoesNotHideADeath() {
    open(3, AUTO);
    die(n1);
    queue.claims.put(
        "n1",
        new ForeignClaim(
            ForeignClaim.Owner.PERSON,
            ForeignClaim.Kind.RESERVATION,
            true,
            "a reservation, and DOWN"));
    minutes(3);
    assertThat(n1.care().summons().cause()).isEqualTo("dead");
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void nobodyIsDeadWhileNobodyIsHeard() {
    open(2, AUTO);
    nodes(1, 2).forEach(this::die);
    minutes(4);
    assertThat(nodes(1, 2)).allMatch(node -> node.kinds().isEmpty());
  }
}
