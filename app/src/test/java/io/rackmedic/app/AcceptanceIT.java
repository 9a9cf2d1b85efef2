package io.rackmedic.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.json.Json;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The command, a collector that is killed meanwhile, and the report in Chromium. The nodes are
 * simulated.
 */
class AcceptanceIT extends ClusterTestBase {
  @Test
  void anAcceptanceOutlastsAKilledCollectorAndItsReportShowsWhatFailed() throws Exception {
    Program collector = cluster.startCollector("");
    SimulatedFleet fleet = cluster.simulate(4);
    for (int number = 1; number <= 4; number++) {
      int port = number;
      fleet.after(
          Duration.ZERO,
          number,
          host ->
              IntStream.range(0, 8)
                  .forEach(rail -> host.tests().cable("mlx5_" + rail, "<b>leaf</b>" + rail, port)));
    }
    fleet.after(
        Duration.ZERO, 2, host -> host.tests().gpus().errUnderLoad(SimulatedGpus.address(3)));
    fleet.after(Duration.ZERO, 3, host -> host.tests().throttle("mlx5_6", 0.48));
    cluster.awaitHealthy(4);
    Path plan =
        Files.writeString(
            folder.resolve("plan.csv"),
            "\ufeffNode;Port;Switch;Switch Port\r\n"
                + IntStream.rangeClosed(1, 4)
                    .mapToObj(number ->
                        "gpu00%d;mlx5_0;<b>leaf</b>0;%d\r\n".formatted(number, Math.min(number, 3)))
                    .collect(joining()));
    Path html = folder.resolve("rack.html");

    Program command =
        cluster.startClient(
            "test",
            "acceptance",
            "gpu[001-004]",
            "--for",
            "12h",
            "--cabling",
            plan,
            "--report",
            html);
    await()
        .atMost(Cluster.TIMEOUT)
        .pollInterval(Duration.ofMillis(20))
        .until(() ->
            cluster.get("acceptance-tests", AcceptanceReport.Page.class).acceptances().stream()
                .anyMatch(each -> each.stagesDone() > 3));
    collector.kill();
    assertThat(html).doesNotExist();
    cluster.startCollector("");
    command.finish(Cluster.TIMEOUT.multipliedBy(3));

    assertThat(command.exitCode()).isEqualTo(2);
    assertThat(command.out()).contains("3 nodes failed: gpu[002-004]", "1 node passed: gpu001");
    assertThat(command.err()).contains("the collector does not answer");
    AcceptanceReport report =
        Json.read(Files.readString(folder.resolve("rack.json")), AcceptanceReport.class);
    assertThat(report.summary().stagesDone()).isEqualTo(52);
    cluster.awaitGuard("gpu002", "approval");
    try (var browser = new Chromium()) {
      browser.tab.navigate(html.toUri().toString());
      assertThat(browser.tab.locator("table").first().innerText())
          .contains(
              "multiprocessor 87",
              "serial " + report.nodes().get(1).gpus().get(3).serial(),
              "48% of 400 Gb/s",
              "the plan says port 3 of <b>leaf</b>0");
      assertThat(browser.tab.locator("figure circle.failed").count()).isPositive();
      assertThat(browser.tab.locator("b").count()).isZero();
      assertThat(browser.violations()).isEmpty();
      assertThat(browser.asked).containsExactly(html.toUri().toString());
    }
  }
}
