package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a new check finds at its first look after an upgrade drains nothing unasked. */
class FirstLookTest extends HealingTestBase {
  private static final Finding BAD_DIMM =
      FakeNode.fault("memory-error", Severity.FAILED, "DIMM A1");

  @BeforeEach
  void startWithAgentsFromBeforeTheUpgrade() {
    prepare(4, AUTO + "treatments: {mostOutShare: 100%}");
    fakeNodes.values().forEach(node -> node.baseline = Baseline.EMPTY);
    startAndConnect();
  }

  private void endFirstLook(FakeNode node) {
    node.baseline = node.baseline.afterFirstLook(Set.of());
    seconds(2);
  }

  @Test
  void itAsksAndPagesAlsoAfterTheLookHasEndedAndAfterARestart() {
    n1.has(BAD_DIMM);
    seconds(2);
    endFirstLook(n1);
    restart();
    minutes(3);

    assertThat(queue.takesJobs(n1)).isTrue();
    assertThat(n1.guard()).isEqualTo("approval");
    assertThat(n1.care().waitsFor().reason()).startsWith("its check is new to this node, so");
    assertThat(n1.care().isFailedInService()).isTrue();

    command(n1, new Input.Approved("ada", null));
    until(n1, Treatment.Phase.QUARANTINED);
  }

  @Test
  void aFaultThatBeginsAfterTheFirstLookDrainsAsUsual() {
    endFirstLook(n1);
    n1.has(BAD_DIMM);
    seconds(2);

    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @Test
  void anOlderKindDrainsDuringTheFirstLook() {
    n1.has(FakeNode.XID);
    seconds(2);

    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @Test
  void aLookThatEndedBeforeTheCollectorHeardOfItIsStillItsFirst() {
    n1.findings.add(BAD_DIMM);
    endFirstLook(n1);
    seconds(2);

    assertThat(n1.guard()).isEqualTo("approval");
  }

  @Test
  void aCheckThatWasBlindHasNotHadItsFirstLook() {
    n1.baseline = n1.baseline.afterFirstLook(Set.of(BAD_DIMM.check()));
    assertThat(
            List.of(
                n1.baseline.accepted(),
                Baseline.EMPTY.merge(n1.baseline),
                n1.baseline.merge(Baseline.EMPTY.accepted())))
        .allMatch(baseline -> baseline.mayPredateItsCheck(BAD_DIMM));
    assertThat(
            n1.baseline.merge(Baseline.EMPTY.afterFirstLook(Set.of())).mayPredateItsCheck(BAD_DIMM))
        .isFalse();
  }

  @Test
  void acceptingAChangeStartsNoNewFirstLook() {
    Baseline looked = Baseline.EMPTY.afterFirstLook(Set.of());

    assertThat(
            List.of(
                looked.accepted(),
                looked.accepting(List.of(BAD_DIMM)),
                looked.merge(Baseline.EMPTY.accepted())))
        .noneMatch(baseline -> baseline.mayPredateItsCheck(BAD_DIMM));
  }

  @Test
  void aNewKindMustNameItsEdition() {
    // The agent does not look for these. A test has its first look when it first runs on a device.
    var ofTests =
        Set.of(
            FindingKind.BURN_TEST_FAILED,
            FindingKind.COPY_TEST_FAILED,
            FindingKind.NCCL_TEST_FAILED,
            FindingKind.ACCEPTANCE_FAILED,
            FindingKind.GETTING_SLOWER);
    assertThat(FindingKind.values())
        .filteredOn(kind -> kind.edition() == 1 && !ofTests.contains(kind))
        .hasSize(59);
  }
}
