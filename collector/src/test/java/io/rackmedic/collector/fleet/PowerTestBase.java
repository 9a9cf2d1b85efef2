package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.wire.MachineIdentity;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Nodes that have BMCs, and boot when those switch them on. */
abstract class PowerTestBase extends HealingTestBase {
  /** The waits are short, to save time. */
  static final String ASKED =
      """
      deadAfter: 10s
      away: 90s
      treatments: {settle: 5s, probation: 5s, reboots: true, mostOutShare: 100%}
      """;

  static final String UNATTENDED = AUTO + ASKED.replace("reboots:", "powerCycles: true, reboots:");

  /** That of n1. */
  FakeBmcs.Controller bmc;

  static String uuidOf(FakeNode node) {
    return "4c4c4544-0042-3510-8052-b4c04f5644%02d"
        .formatted(Integer.parseInt(node.name.substring(1)));
  }

  void openWithBmcs(int count, String yaml) {
    openWithBmcs(count, yaml, () -> {});
  }

  void openWithBmcs(int count, String yaml, Runnable beforeConnecting) {
    write("password", "secret");
    prepare(
        count,
        yaml
            + "bmcs: [{nodes: 'n[1-20]', protocol: ipmi, address: '{node}-bmc', user: ops,"
            + " passwordFile: password}]\n");
    harness.bmcs = new FakeBmcs(harness);
    for (FakeNode node : fakeNodes.values()) {
      FakeBmcs.Controller its = harness.bmcs.of(node.name);
      its.uuid = uuidOf(node);
      node.machine = MachineIdentity.hashOf(its.uuid);
      its.whenOff = () -> die(node);
      its.whenOn = () -> boot(node);
    }
    bmc = harness.bmcs.of(n1.name);
    beforeConnecting.run();
    startAndConnect();
  }

  void runUntil(BooleanSupplier condition) {
    for (int second = 0; second < 900 && !condition.getAsBoolean(); second++) {
      seconds(1);
    }
    assertThat(condition.getAsBoolean()).as("%s", n1.care()).isTrue();
  }

  void untilOffIsSent() {
    runUntil(() -> !bmc.commands.isEmpty());
  }

  void orderPowerCycle(FakeNode node) {
    command(node, new Input.Ordered("ada", ActionType.POWER_CYCLE, List.of()));
  }

  /** As in {@code reboot failed}, without the captures. */
  List<String> outcomes() {
    return harness.repairs().stream()
        .filter(repair -> !(repair.action() instanceof Action.SaveCapture))
        .map(repair ->
            repair.action().type().word()
                + (repair.outcome() == null ? "" : " " + repair.outcome().word()))
        .toList();
  }

  void assertCycledOnceAndBack() {
    runUntil(() -> bmc.commands.contains("on"));
    untilBack(n1);
    assertThat(bmc.commands).containsExactly("off", "on");
    assertThat(n1.tests()).contains("test-gpus");
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  void assertPagedInstead(String why) {
    assertThat(bmc.commands).isEmpty();
    assertThat(n1.care().summons().cause()).isEqualTo("dead");
    assertThat(n1.care().summons().reason()).contains(why);
  }
}
