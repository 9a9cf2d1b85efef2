package io.rackmedic.app;

import static io.rackmedic.app.Chromium.expect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import io.rackmedic.core.action.Action;
import io.rackmedic.simulator.SimulatedFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Rollouts, parts, the report and the settings in Chromium. With {@code -Dscreenshots=DIR} it saves
 * each view.
 */
@Tag("full")
class MaintenancePageIT extends ClusterTestBase {
  private Chromium browser;

  private void look(String name) throws IOException {
    assertThat(browser.violations()).as(name).isEmpty();
    if (System.getProperty("screenshots") != null) {
      browser.tab.screenshot(
          new Page.ScreenshotOptions()
              .setFullPage(true)
              .setPath(Path.of(System.getProperty("screenshots"), name + ".png")));
    }
  }

  @Test
  void anOperatorsWeekIsDoneFromThePage() throws Exception {
    Files.writeString(folder.resolve("hook"), "http://127.0.0.1:" + Cluster.freePort() + "/SECRET");
    String settings =
        """
        automation: contain
        treatments: {mostOutShare: 100%}
        ladders: {gpu-reset: {steps: [], gather: 1s}}
        notices: [{name: ops, urlFile: hook, format: slack}]
        """;
    cluster.startCollector(settings);
    SimulatedFleet fleet = cluster.simulate(6);
    String script = new Action.RunScript("upgrade", 1).path();
    fleet.after(
        Duration.ZERO,
        1,
        host -> {
          host.files().put(script, "#!/bin/sh");
          host.control().install(script, _ -> {});
        });
    cluster.awaitHealthy(6);
    Xid.logOn(fleet, 119, "<img src=x>", 6);
    try (var chromium = new Chromium()) {
      browser = chromium;
      browser.tab.navigate("http://" + cluster.address() + "/#token=" + cluster.adminToken());
      rollOut();
      replaceAPart();
      report();
      reload(settings);
      assertThat(browser.errors).isEmpty();
    }
  }

  private void rollOut() throws IOException {
    Page tab = browser.tab;
    browser.go("Maintenance");
    browser.button("New rollout").click();
    tab.locator("[name=nodes]").fill("gpu[001-004]");
    tab.locator("[name=script]").fill("upgrade");
    tab.locator("[name=profile]").fill("gpu: {count: 8}");
    tab.locator("[name=atOnce]").fill("1");
    look("new-rollout");
    browser.confirm();
    expect(tab.locator("dialog"))
        .containsText("Drain, run-script upgrade, check the profile, test, return");
    browser.confirm();
    browser.region("Rollouts").locator("a").first().click();
    expect(browser.region("Progress"))
        .containsText(
            "the node has no /etc/rackmedic/scripts/upgrade",
            new LocatorAssertions.ContainsTextOptions().setTimeout(120_000));
    expect(browser.region("Progress")).containsText("1 done, 1 failed, 2 waiting");
    look("rollout");
    browser.button("Cancel").click();
    browser.confirm();
    expect(browser.region("Progress")).containsText("2 left out");
  }

  private void replaceAPart() throws Exception {
    Page tab = browser.tab;
    tab.navigate("http://" + cluster.address() + "/#/nodes/gpu006");
    browser.button("Record a ticket").click();
    tab.locator("[name=number]").fill("CASE-1234");
    browser.confirm();
    expect(browser.region("For the vendor")).containsText("Ticket CASE-1234");
    look("node");
    browser.go("Maintenance");
    expect(browser.region("Waiting for parts")).containsText("CASE-1234");
    look("maintenance");
    try (var bundle =
        new ZipFile(
            tab.waitForDownload(() -> browser.button("Download the bundle").click())
                .path()
                .toFile())) {
      assertThat(
              new String(
                  bundle.getInputStream(bundle.getEntry("gpu006-rma/summary.txt")).readAllBytes(),
                  UTF_8))
          .contains("CASE-1234", "gpu-xid 119", "serial number");
    }
  }

  private void report() throws Exception {
    browser.go("Report");
    expect(browser.region("By cause")).containsText("gpu-xid 119");
    expect(browser.region("Worst nodes")).containsText("gpu006");
    look("report");
    browser.tab.setViewportSize(390, 800);
    assertThat(browser.tab.evaluate("document.documentElement.scrollWidth")).isEqualTo(390);
    browser.tab.setViewportSize(1440, 900);
    assertThat(cluster.client("report", "--output", "csv").succeeded().out())
        .contains("causes,gpu-xid 119,failures,1\r\n");
  }

  private void reload(String settings) throws IOException {
    browser.go("Settings");
    Files.writeString(folder.resolve("collector.yaml"), settings.replace("contain", "auto"));
    browser.button("Reload").click();
    browser.confirm();
    expect(browser.region("Last reload")).containsText("automation, from contain to auto");
    expect(browser.region("Notices")).containsText("No connection could be made");
    look("settings");
  }
}
