package io.rackmedic.app;

import static io.rackmedic.app.Chromium.expect;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Troubles of the whole fleet, which show in no node's own state. */
class FleetTroublePageIT extends ClusterTestBase {
  @Test
  @Tag("full")
  void thePageIsCalmOnlyWhileItSeesTheFleetAndTheScheduler() throws Exception {
    var noPrograms = Files.createDirectory(folder.resolve("empty"));
    Program collector =
        cluster.startCollector("scheduler: slurm\nslurm: {programs: " + noPrograms + "}");
    Program simulator = cluster.startSimulator(2);
    try (var browser = new Chromium()) {
      cluster.awaitHealthy(2);
      Locator needs = browser.region("Needs you");
      browser.tab.navigate("http://" + cluster.address() + "/#token=" + cluster.adminToken());
      expect(needs).containsText("The scheduler does not answer");
      assertThat(browser.tab.title()).startsWith("(1) ");
      assertThat(browser.violations()).isEmpty();
      collector.awaitOutput("cannot run \\S+/empty/sinfo");
      assertThat(cluster.client("status").succeeded().out())
          .contains("The scheduler does not answer");

      collector.kill();
      cluster.startCollector("");
      expect(needs).containsText("Nothing needs you now");
      browser.tab.context().setOffline(true);
      expect(needs).containsText("Whether anything needs you is not known");

      simulator.kill();
      browser.tab.context().setOffline(false);
      expect(needs).containsText("Most of the fleet is silent");
    }
  }
}
