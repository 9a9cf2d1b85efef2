package io.rackmedic.app;

import static io.rackmedic.app.Chromium.expect;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * The page while other tabs, other operators and new faults change what it shows. The tests share a
 * browser and a fleet, and each has nodes of its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SharedPageIT {
  private static final String SETTINGS =
      """
      treatments: {mostOutShare: 100%}
      ladders: {gpu-reset: {steps: []}}
      labels:
        - {nodes: "gpu[001-004]", set: {rack: r1}}
        - {nodes: "gpu[005-012]", set: {rack: r10}}
        - {nodes: "gpu[013-016]", set: {rack: r2}}
      """;

  private Cluster cluster;
  private SimulatedFleet fleet;
  private Chromium browser;
  private Page tab;
  private String colleague;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    cluster = new Cluster(folder);
    cluster.startCollector(SETTINGS);
    fleet = cluster.simulate(16);
    browser = new Chromium();
    tab = browser.tab;
    colleague = cluster.createToken("ada", Role.ADMIN);
    cluster.awaitHealthy(16);
  }

  @BeforeEach
  void signIn() throws Exception {
    tab.navigate("about:blank");
    tab.setViewportSize(1440, 900);
    open("#token=" + cluster.adminToken());
    expect(tab.locator(".live")).hasText("Live");
  }

  @AfterEach
  void resume() throws Exception {
    cluster.post("automation", "{\"stopped\": false}");
    assertThat(browser.errors)
        .as("Chromium itself logs each request that fails")
        .allMatch(error -> error.startsWith("Failed to load resource"));
  }

  @AfterAll
  void stop() throws Exception {
    if (browser != null) {
      browser.close();
    }
    cluster.close();
  }

  private void open(String hash) {
    tab.navigate("http://" + cluster.address() + "/" + hash);
  }

  /** The body's single quotes stand for double ones. */
  private void asColleague(String path, String body) throws Exception {
    var answer = cluster.request("POST", "/api/v1/" + path, colleague, body.replace('\'', '"'));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
  }

  private Locator row(String text) {
    return tab.locator("tbody tr", new Page.LocatorOptions().setHasText(text));
  }

  private Locator cells() {
    return tab.locator(".map .cell");
  }

  private void confirmInVain(String why) {
    browser.confirm();
    expect(tab.locator("dialog .problem")).containsText(why);
    expect(tab.locator("dialog button")).hasText(new String[] {"Close"});
    browser.button("Close").click();
  }

  private void quarantine(int number) throws Exception {
    String name = "gpu%03d".formatted(number);
    Xid.logOn(fleet, 64, "job", number);
    cluster.awaitGuard(name, "approval");
    asColleague("approvals", "{'node': '" + name + "'}");
    cluster.awaitGuard(name, "quarantine");
  }

  @Test
  void everyTabFollowsASignOutARevocationAndASignIn() throws Exception {
    try (Page other = tab.context().newPage()) {
      other.navigate(tab.url());
      expect(other.locator(".live")).hasText("Live");
      browser.button("Sign out").click();
      expect(other.getByLabel("Token")).isVisible();
      expect(other.locator(".live, .map")).hasCount(0);

      open("#token=" + cluster.createToken("bob", Role.ADMIN));
      expect(other.locator(".caller")).containsText("bob");
      cluster.request("DELETE", "/api/v1/tokens/admin/bob", cluster.adminToken(), "");
      expect(tab.getByLabel("Token")).isVisible();
      expect(other.getByLabel("Token")).isVisible();
    }
  }

  @Test
  void aDialogEndsWithItsSignInAndWithItsView() throws Exception {
    open("#token=" + cluster.createToken("eve", Role.ADMIN));
    expect(tab.locator(".caller")).containsText("eve");
    browser.button("Stop automation").click();
    cluster.request("DELETE", "/api/v1/tokens/admin/eve", cluster.adminToken(), "");
    tab.getByLabel("Token").fill(cluster.adminToken());
    tab.keyboard().press("Enter");
    expect(tab.locator(".live")).hasText("Live");
    assertThat(tab.locator("dialog").count()).isZero();

    browser.go("Holds");
    browser.button("New hold").click();
    tab.goBack();
    expect(tab.locator("dialog")).hasCount(0);
  }

  @Test
  void rejectDoesNotDeclineAFaultThatCameWhileItsDialogWasOpen() throws Exception {
    Xid.logOn(fleet, 119, "job", 1);
    open("#/nodes/gpu001");
    browser.button("Reject").click();
    Xid.logOn(fleet, 79, "job", 1);
    expect(browser.region("Findings")).containsText("gpu-xid 79");
    confirmInVain("It now has gpu-xid 79");
    assertThat(cluster.node("gpu001").careOrNone().declined()).isEmpty();
  }

  @Test
  void aPlanStaysInSightDuringAStopAndNoAnswerUndoesAColleagues() throws Exception {
    Xid.logOn(fleet, 48, "job", 5);
    cluster.awaitGuard("gpu005", "approval");
    asColleague("automation", "{'stopped': true, 'reason': 'power work'}");
    expect(tab.locator(".banner")).containsText("power work");
    expect(
            browser
                .region("Needs you")
                .locator("li", new Locator.LocatorOptions().setHasText("gpu005")))
        .containsText("because automation is stopped");
    browser.go("Approvals");
    row("gpu005").getByText("Reject").click();
    asColleague("approvals", "{'node': 'gpu005'}");
    confirmInVain("has been approved");
    assertThat(cluster.node("gpu005").careOrNone().treatment().approved()).isNotNull();
    expect(browser.region("Paused")).containsText("gpu005");
    assertThat(browser.violations()).isEmpty();

    browser.button("Resume automation").click();
    asColleague("automation", "{'stopped': true, 'reason': 'a water leak'}");
    confirmInVain("a water leak");
    assertThat(cluster.get("automation", AutomationSwitch.class).stopped()).isTrue();
  }

  @Test
  void returnAndAcknowledgeAreForTheNodeAsItWasShown() throws Exception {
    quarantine(6);
    open("#/nodes/gpu006");
    browser.button("Waits for a part").click();
    tab.getByLabel("Reason").fill("RMA");
    Xid.logOn(fleet, 62, "job", 6);
    expect(browser.region("Findings")).containsText("gpu-xid 62");
    confirmInVain("gpu-xid 62");

    browser.button("Return").click();
    asColleague("holds", "{'nodes': 'gpu006', 'reason': 'case open', 'duration': '1h'}");
    confirmInVain("on hold by ada (case open)");
    assertThat(cluster.node("gpu006").careOrNone().treatment().phase())
        .isEqualTo(Treatment.Phase.QUARANTINED);
  }

  @Test
  void eachHoldHasItsRowAndIsReleasedByItself() throws Exception {
    asColleague("holds", "{'nodes': 'gpu[002-003]', 'reason': 'firmware', 'duration': '7d'}");
    cluster.post("holds", "{\"nodes\": \"gpu002\", \"reason\": \"a look\", \"duration\": \"10m\"}");
    open("#/nodes/gpu002");
    expect(browser.region("On hold"))
        .containsText(Pattern.compile("firmware.*ada.*a look.*initial"));
    assertThat(browser.violations()).isEmpty();
    browser.go("Holds");
    expect(row("firmware")).containsText("gpu[002-003]");
    row("a look").getByText("Release").click();
    browser.confirm();
    expect(row("a look")).hasCount(0);
    assertThat(cluster.node("gpu002").hold().reason()).isEqualTo("firmware");

    row("firmware").getByText("Release").click();
    expect(tab.locator("dialog")).containsText("End ada's hold on gpu[002-003]?");
    asColleague("holds", "{'nodes': 'gpu003', 'reason': 'firmware', 'duration': '9d'}");
    confirmInVain("gpu003 does not have that hold");
    assertThat(cluster.node("gpu002").hold()).isNotNull();

    assertThat(cluster.client("release", "gpu002").succeeded().out())
        .contains("still held", "by ada");
    String id = cluster.node("gpu002").holds().getFirst().id();
    assertThat(cluster.client("release", "gpu002", "--hold", id).succeeded().out())
        .containsPattern("ended +gpu002, by ada");
    assertThat(cluster.client("release", "gpu003", "--all", "--state-id", "0").exitCode())
        .isEqualTo(64);
    cluster.client("release", "gpu003", "--all").succeeded();
    expect(row("firmware")).hasCount(0);
  }

  @Test
  void theSearchFindsEveryFaultAndTellsR1FromR10() {
    Xid.logOn(fleet, 95, "job", 7);
    Xid.logOn(fleet, 140, "job", 7);
    for (String fault : List.of("xid 95", "xid 140")) {
      tab.getByLabel("Search").fill(fault);
      expect(cells()).hasText(new String[] {"007"});
    }
    tab.getByLabel("Search").fill("r1");
    expect(tab.locator(".map h3")).hasText(new String[] {"Rack r1"});
    tab.getByLabel("Search").fill("gpu01");
    expect(cells()).hasCount(7);
    expect(browser.region("Map")).containsText("matching only in part");
  }

  @Test
  void aFilterFindsANodeUnderEachOfItsStatuses() throws Exception {
    quarantine(8);
    asColleague("holds", "{'nodes': 'gpu008', 'reason': 'new GPU', 'duration': '1h'}");
    expect(tab.locator(".cell[href$=gpu008]")).hasAttribute("aria-label", Pattern.compile("held"));
    for (String status : List.of("quarantined", "held")) {
      open("#/?q=gpu008&status=" + status);
      expect(tab.getByLabel("Status")).hasValue(status);
      expect(cells()).hasText(new String[] {"008"});
    }
  }

  @Test
  void needsYouFindsTheNodesOfAnIncident() {
    Xid.logOn(fleet, 120, "job", 13, 14, 15, 16);
    expect(browser.region("Needs you")).containsText("They share");
    open("#/?q=r2&status=needs-you");
    expect(tab.locator(".map .cell.called")).hasText(new String[] {"013", "014", "015", "016"});
    expect(cells()).hasCount(4);
  }

  @Test
  void onAPhoneEveryButtonIsOnTheScreen() throws Exception {
    tab.setViewportSize(360, 740);

    Xid.logOn(fleet, 46, "job", 9);
    asColleague(
        "holds", "{'nodes': 'gpu010', 'reason': '" + "x".repeat(120) + "', 'duration': '1h'}");
    assertReachable("#/approvals", "Approve");
    assertReachable("#/holds", "Release");
    assertReachable("#/nodes/gpu010", "Release");
    assertReachable("#/nodes/gpu009", "Approve");
    assertReachable("#/", "Approve");
    open("#/approvals");
    row("gpu009").getByText("Reject").click();
    assertReachable("#/approvals", "Cancel");
    assertThat(browser.violations()).isEmpty();
  }

  private void assertReachable(String view, String button) {
    if (!tab.url().endsWith(view)) {
      open(view);
    }
    expect(tab.getByText("Loading…")).hasCount(0);
    expect(browser.button(button).first()).isVisible();
    Object outside =
        tab.evaluate(
            """
            () => [...document.querySelectorAll('.button:not(.skip)')]
                .filter(button => button.getBoundingClientRect().right > innerWidth)
                .map(button => button.textContent)
            """);
    assertThat((List<?>) outside).as(view).isEmpty();
    assertThat(tab.evaluate("document.documentElement.scrollWidth")).as(view).isEqualTo(360);
  }
}
