package io.rackmedic.app;

import static io.rackmedic.app.Chromium.expect;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Role;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Files;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The web page in a real Chromium, on a real collector with simulated nodes. */
class PageIT extends ClusterTestBase {
  private static final String HOSTILE = "<img src=x onerror=alert(1)><b id=bold>";
  private static final String SETTINGS =
      """
      treatments: {settle: 2s, probation: 1s, mostOutShare: 100%}
      ladders: {gpu-reset: {steps: [reset-gpu]}}
      labels: [{nodes: "gpu[001-004]", set: {rack: a}}, {nodes: "gpu[005-008]", set: {rack: b}}]
      grafana: http://127.0.0.1:3000/
      """;

  private Chromium browser;
  private Page tab;
  private SimulatedFleet fleet;

  private Locator cell(String node) {
    return tab.locator(".map a[href='#/nodes/" + node + "']");
  }

  private void open(String hash) {
    tab.navigate("http://" + cluster.address() + "/" + hash);
  }

  /** One visit, because a browser and a fleet take longer to start than any flow takes. */
  @Test
  void everyFlowWorksLiveWithNoErrorInTheConsole() throws Exception {
    Program collector = cluster.startCollector(SETTINGS);
    try (var chromium = new Chromium()) {
      browser = chromium;
      tab = browser.tab;
      signInToAnEmptyFleet();
      searchAndUseTheKeyboard();
      approveAndReturn();
      holdAndStop();
      followAnIncident();
      onlyLook();
      assertThat(browser.errors).isEmpty();

      loseTheCollector(collector);
      assertThat(browser.errors)
          .as("Chromium itself logs each request that fails")
          .allMatch(error -> error.startsWith("Failed to load resource"));
      browser.errors.clear();
      carryTenThousandNodes();
      assertThat(browser.errors).isEmpty();
      assertThat(browser.asked)
          .allMatch(url -> url.startsWith("http://" + cluster.address() + "/"));
    }
  }

  private void signInToAnEmptyFleet() throws Exception {
    open("");
    tab.getByLabel("Token").fill(Files.readString(cluster.data().resolve("join.token")).strip());
    tab.keyboard().press("Enter");
    expect(tab.getByRole(AriaRole.ALERT)).containsText("join token");
    assertThat(browser.violations()).isEmpty();
    open("#token=" + cluster.adminToken());
    expect(tab.getByText("No node has joined yet")).isVisible();
    assertThat(tab.url()).endsWith("/#/");
    fleet = cluster.simulate(8);
    expect(tab.locator(".map .cell[data-tone=healthy]")).hasCount(8);
    expect(browser.region("Needs you")).containsText("Nothing needs you");
  }

  private void searchAndUseTheKeyboard() {
    tab.keyboard().press("/");
    tab.keyboard().type("gpu[002-003,007]");
    expect(tab.locator(".map .cell")).hasText(new String[] {"002", "003", "007"});
    tab.reload();
    expect(tab.locator(".map h3")).hasText(new String[] {"Rack a", "Rack b"});
    expect(tab.locator(".map .cell")).hasCount(3);
    tab.getByLabel("Search").fill("(no such");
    tab.getByText("Show all").click();
    tab.getByLabel("Status").focus();
    Stream.of("Tab", "ArrowRight", "Enter").forEach(tab.keyboard()::press);
    expect(tab.locator("h1")).hasText("gpu002");
    expect(tab.locator("h1")).isFocused();
    tab.goBack();
  }

  private void approveAndReturn() throws Exception {
    cluster.post("tests", "{\"kind\": \"fabric\", \"nodes\": \"gpu[005-008]\"}");
    fleet.after(
        Duration.ZERO,
        2,
        host -> {
          host.tests().throttle("mlx5_5", 0.84);
          host.tests().gpus().fail(SimulatedGpus.address(2), "memory read back wrong");
        });
    Xid.logOn(fleet, 119, HOSTILE, 2, 3);
    expect(browser.region("Needs you").locator("li")).hasCount(2);
    expect(browser.region("Needs you")).containsText(HOSTILE);
    expect(cell("gpu002").locator("svg")).hasCount(1);
    assertThat(tab.title()).startsWith("(2) ");
    assertThat(browser.violations()).isEmpty();

    browser.go("Approvals");
    browser.button("Reject").last().click();
    browser.confirm();
    expect(tab.locator("tbody tr")).hasCount(1);
    browser.button("Approve").click();
    expect(tab.locator("dialog")).containsText("drain; reset-gpu 0000:38:00.0");
    assertThat(browser.violations()).isEmpty();
    tab.keyboard().press("Escape");
    cluster.awaitGuard("gpu002", "approval");
    browser.button("Approve").click();
    browser.confirm();
    expect(tab.getByText("Nothing waits for approval")).isVisible();

    open("#/nodes/gpu002");
    expect(browser.region("Needs you"))
        .containsText(Pattern.compile("Quarantined.*gpu-xid 119.*Tried" + "reset-gpu"));
    expect(browser.region("Explanation")).containsText("rackmedic return gpu002");
    expect(browser.region("Findings")).containsText("memory read back wrong");
    expect(browser.region("GPUs").locator("tbody tr").nth(2))
        .containsText(Pattern.compile("gpu-test-failed.*°C.*Failed"));
    expect(browser.region("Timeline")).containsText(HOSTILE);
    expect(tab.getByText("Grafana"))
        .hasAttribute("href", "http://127.0.0.1:3000/d/rackmedic-node?var-node=gpu002");
    assertThat(tab.locator("#bold, main img").count()).isZero();
    assertThat(browser.violations()).isEmpty();

    fleet.after(Duration.ZERO, 2, host -> host.tests().gpus().fail(SimulatedGpus.address(2), null));
    browser.button("Return").click();
    browser.confirm();
    expect(tab.locator(".heading")).containsText("HealthyIn service");
    expect(browser.region("Ports").locator("tbody tr").nth(5))
        .containsText(Pattern.compile("336 Gb/s1[23]% below its peers"));
  }

  private void holdAndStop() throws Exception {
    browser.go("Holds");
    browser.button("New hold").click();
    tab.locator("[name=nodes]").fill("gpu[001-002]");
    tab.getByLabel("Reason").fill(HOSTILE);
    tab.locator("[name=duration]").fill("soon");
    browser.confirm();
    expect(tab.locator("dialog")).containsText("'soon' is not a duration");
    assertThat(browser.errors).singleElement().asString().contains("status of 400");
    browser.errors.clear();
    tab.locator("[name=duration]").fill("2h");
    tab.keyboard().press("Enter");
    expect(tab.locator("tbody tr")).containsText("gpu[001-002]" + HOSTILE + "initial");
    browser.button("Release").click();
    browser.confirm();
    expect(tab.getByText("No node is on hold")).isVisible();

    browser.button("Stop automation").click();
    tab.getByLabel("Reason").fill("power work");
    browser.confirm();
    expect(tab.locator(".banner"))
        .containsText(Pattern.compile("Automation is stopped.*initial.*power work"));
    assertThat(cluster.get("automation", AutomationSwitch.class).stopped()).isTrue();
    assertThat(browser.violations()).isEmpty();
    browser.button("Resume automation").click();
    browser.confirm();
    expect(tab.locator(".banner")).hasCount(0);
  }

  private void followAnIncident() throws Exception {
    browser.go("Incidents");
    expect(tab.getByText("No incident is open")).isVisible();
    Xid.logOn(fleet, 120, "job", 5, 6, 7, 8);
    expect(browser.region("Gpu-xid 120")).containsText(Pattern.compile("rack b.*gpu\\[005-008]"));
    assertThat(browser.violations()).isEmpty();
  }

  private void onlyLook() throws Exception {
    open("#/nodes/gpu005");
    expect(browser.button("Repair separately")).isVisible();
    browser.button("Sign out").click();
    tab.getByLabel("Token").fill(cluster.createToken(Role.VIEWER));
    tab.keyboard().press("Enter");
    expect(browser.region("Explanation")).containsText("incident");
    browser.button("Use the dark theme").click();
    tab.reload();
    expect(browser.region("Explanation")).isVisible();
    expect(tab.locator("button")).hasText(new String[] {"Skip to the content", "", "Sign out"});
    expect(tab.locator("html")).hasCSS("background-color", "rgb(13, 17, 23)");
    open("#/nodes/nobody");
    expect(tab.getByText("No such node")).isVisible();
    open("#/?health=failed&status=incident");
    expect(tab.locator(".map .cell")).hasCount(4);
  }

  private void loseTheCollector(Program collector) throws Exception {
    collector.kill();
    expect(tab.locator(".banner")).containsText("The collector does not answer");
    expect(tab.locator(".stale .map .cell")).hasCount(4);
    cluster.startCollector(SETTINGS);
    expect(tab.locator(".live")).hasText("Live");
  }

  private void carryTenThousandNodes() {
    browser.pretendFleet(10_000);
    open("#/");
    tab.reload();
    expect(tab.locator(".rack")).hasCount(313);
    tab.locator(".rack").last().scrollIntoViewIfNeeded();
    expect(cell("gpu09999")).isVisible();
    expect(cell("gpu05000")).hasCount(0);
    tab.getByLabel("Search").fill("gpu05000");
    expect(tab.locator(".map .cell")).hasCount(1);
  }
}
