package io.rackmedic.app;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A real, headless Chromium with a tab that notes every error in its console. */
public final class Chromium implements AutoCloseable {
  public final Page tab;
  final List<String> errors = new CopyOnWriteArrayList<>();
  final Set<String> asked = ConcurrentHashMap.newKeySet();
  private final Playwright playwright;

  public Chromium() {
    Prerequisites.programs("chromium");
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    PlaywrightAssertions.setDefaultAssertionTimeout((double) Cluster.TIMEOUT.toMillis());
    tab =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(Prerequisites.find("chromium").orElseThrow()))
            .newContext(new Browser.NewContextOptions().setViewportSize(1440, 900))
            .newPage();
    tab.onConsoleMessage(message -> errors.add(message.text()));
    tab.onPageError(errors::add);
    tab.onRequest(request -> asked.add(request.url()));
  }

  static LocatorAssertions expect(Locator locator) {
    return PlaywrightAssertions.assertThat(locator);
  }

  Locator button(String name) {
    return tab.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  Locator region(String name) {
    return tab.getByRole(AriaRole.REGION, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  void go(String view) {
    tab.locator("nav a", new Page.LocatorOptions().setHasText(view)).click();
  }

  /** Answers the open question with its verb. */
  void confirm() {
    tab.locator("dialog .actions button").last().click();
  }

  /** What axe finds against the accessibility guidelines, contrast included, in both themes. */
  List<String> violations() throws IOException {
    Prerequisites.file(Program.CHECKOUT.resolve("node_modules/axe-core/axe.min.js"));
    if (Boolean.FALSE.equals(tab.evaluate("'axe' in window"))) {
      tab.evaluate(Files.readString(Program.CHECKOUT.resolve("node_modules/axe-core/axe.min.js")));
    }
    var found = new ArrayList<String>();
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      tab.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      ((List<?>)
              tab.evaluate(
                  """
                  async () => (await axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa'], preload: false})).violations
                      .flatMap(rule => rule.nodes.map(node => `${rule.id} ${node.html} ${node.failureSummary}`))
                  """))
          .forEach(violation -> found.add(scheme + " " + violation));
    }
    return found;
  }

  /**
   * Answers the page's looks with made-up nodes in racks of 32, of which a hundred change each
   * time.
   */
  public void pretendFleet(int nodes) {
    var looks = new AtomicInteger();
    tab.route(
        "**/api/v1/overview*",
        route -> {
          int look = looks.getAndIncrement();
          boolean whole = route.request().url().endsWith("since=");
          List<Tile> tiles =
              IntStream.range(0, nodes)
                  .filter(node -> whole || node % (nodes / 100) == 7)
                  .mapToObj(node -> {
                    boolean ill = node % (nodes / 100) == 7 && (look + node / 100) % 2 == 0;
                    return new Tile(
                        "gpu%05d".formatted(node),
                        "rack %03d".formatted(node / 32),
                        true,
                        ill ? Health.FAILED : Health.HEALTHY,
                        ill ? "draining" : "in-service",
                        true,
                        ill ? "port-down mlx5_0/1" : null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        List.of(ill ? "draining" : "in-service"),
                        ill ? List.of("port-down mlx5_0/1") : List.of(),
                        List.of(),
                        null,
                        null);
                  })
                  .toList();
          route.fulfill(
              new com.microsoft.playwright.Route.FulfillOptions()
                  .setBody(
                      Json.write(
                          new Overview(
                              "1-" + look,
                              whole,
                              tiles,
                              List.of(),
                              AutomationSwitch.RUNNING,
                              null,
                              true,
                              50,
                              100,
                              Instant.now(),
                              "",
                              null,
                              new TokenView("a", Role.VIEWER, Instant.EPOCH, null),
                              null,
                              50))));
        });
  }

  @Override
  public void close() {
    playwright.close();
  }
}
