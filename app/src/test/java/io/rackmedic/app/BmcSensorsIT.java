package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.finding.FaultStatus;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real ipmitool, run by the real agent, against OpenIPMI's simulated BMC. */
class BmcSensorsIT extends ClusterTestBase {
  private static final String HEALTHY = "rackmedic_node_health{node=\"n1\",state=\"healthy\"} 1";

  private HostTree tree;
  private SensorBmc bmc;

  @BeforeEach
  void startBmc() throws Exception {
    Prerequisites.root();
    tree = tree("n1", 0, 0);
    tree.lend("timeout");
    tree.write("/etc/rackmedic/agent.yaml", "bmc: {interval: 1s}");
    bmc = new SensorBmc(cluster, folder.resolve("bmc"));
    bmc.attachTo(tree);
  }

  private static String finding(String kind, String device, String severity) {
    return "rackmedic_finding{node=\"n1\",kind=\"%s\",device=\"%s\",severity=\"%s\"} 1"
        .formatted(kind, device, severity);
  }

  private Program check() throws Exception {
    return Program.rackmedic(folder, "check", "--root", tree.root(), "--output", "json");
  }

  @Test
  void checkFindsAFailedSupplyThatIpmitoolListsAsOk() throws Exception {
    bmc.setSupplyFailed(true);
    await().until(() -> bmc.run("sdr", "elist").out().matches("(?s).*\\| ok .*Failure detected.*"));

    Program check = check();

    assertThat(check.out()).contains("power-supply-failed", "PSU1");
    assertThat(check.exitCode()).isOne();
  }

  @Tag("full")
  @Test
  void aStoppedFanAndAFailedSupplyAreTicketsAndClear() throws Exception {
    bmc.logUncorrectableEcc();
    cluster.startCollector("automation: auto");
    cluster.startAgent("n1", tree, Map.of());
    cluster.awaitMetrics(HEALTHY, "rackmedic_bmc_fan_speed_rpm{node=\"n1\",sensor=\"FAN1\"} 12000");
    // A signed reading with a negative offset, on another logical unit, as ipmitool converts it.
    assertThat(bmc.run("sdr", "elist").out()).contains("-3.05 Volts");
    cluster.awaitMetrics("rackmedic_bmc_voltage_volts{node=\"n1\",sensor=\"NEGV\"} -3.05");

    bmc.setFanStopped(true);
    bmc.setSupplyFailed(true);
    cluster.awaitMetrics(
        finding("fan-failed", "FAN1", "degraded"),
        finding("power-supply-failed", "PSU1", "degraded"));
    assertThat(check().out()).contains("fan-failed", "power-supply-failed");
    assertThat(Files.readString(tree.at("/run/rackmedic/verdict"))).startsWith("ok ");

    bmc.setFanStopped(false);
    bmc.setSupplyFailed(false);
    cluster.awaitMetrics(HEALTHY);
    assertThat(bmc.run("sel", "elist").out()).contains("Uncorrectable ECC", "Fan FAN1");
  }

  @Tag("full")
  @Test
  void aNewEntryAfterAClearDrainsTheNodeAndASilentBmcEndsNothing() throws Exception {
    cluster.startCollector("automation: contain");
    cluster.startAgent("n1", tree, Map.of());
    cluster.awaitMetrics(Duration.ofSeconds(90), HEALTHY, "rackmedic_bmc_up{node=\"n1\"} 1");

    bmc.run("sel", "clear").succeeded();
    bmc.logUncorrectableEcc();
    cluster.awaitMetrics(finding("memory-error", "DIMM", "failed"));
    // The checks are at their first look, so the drain is only proposed.
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> cluster.node("n1").careOrNone().treatment() != null);
    assertThat(cluster.node("n1").careOrNone().isOutOfService()).isFalse();
    cluster.client("approve", "n1").succeeded();
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> Files.readString(tree.at("/run/rackmedic/verdict")).startsWith("drain "));

    bmc.stop();
    cluster.awaitMetrics("rackmedic_bmc_up{node=\"n1\"} 0");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.node("n1").findings())
                .singleElement()
                .matches(fault -> fault.isFailure() && fault.status() == FaultStatus.UNCONFIRMED));

    cluster.client("accept", "n1", "memory-error").succeeded();
    cluster.awaitMetrics(HEALTHY);
  }
}
