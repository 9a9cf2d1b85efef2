package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNull;

import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.TestText;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.UnavailableException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Has the collector run a test, tells of its progress, and cancels it if the user gives up. */
public record TestFollower(ApiClient api, PrintWriter progress) {
  /**
   * Giving up cancels the test, so one lost answer must not do that. No test outlasts a restart.
   */
  private static final Polling POLLING = new Polling(Duration.ofMillis(500), 10);

  /** Returns the exit code. */
  public int run(TestRequest request, Output output) {
    TestRun run = api.call("POST", "tests", request, TestRun.class);
    String path = "tests/" + ApiClient.encode(run.id());
    var canceller = new Thread(() -> cancel(path), "cancel-test");
    Runtime.getRuntime().addShutdownHook(canceller);
    var results = new ArrayList<>(run.results());
    String lastShown = "";
    try {
      while (run.verdict() == null) {
        String state = "[" + results.size() + "/" + run.total() + "] " + activityOf(run);
        if (!state.equals(lastShown) && !run.activity().isEmpty()) {
          progress.println(Texts.printable(state));
          lastShown = state;
        }
        run = POLLING.next(() -> api.get(path + "?skip=" + results.size(), TestRun.class));
        results.addAll(run.results());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("Stopped waiting for the test.", e);
    }
    Runtime.getRuntime().removeShutdownHook(canceller);
    output.print(
        new TestRun(
            run.id(),
            run.request(),
            run.author(),
            run.startedAt(),
            run.total(),
            List.of(),
            results,
            run.verdict()),
        terminal -> {
          new TestText(terminal).results(results);
          new TestText(terminal).afterFailures(results);
        });
    return requireNonNull(run.verdict()).exitCode();
  }

  static String activityOf(TestRun run) {
    List<String> all = run.activity();
    return all.size() > 2
        ? all.getFirst() + ", and " + (all.size() - 1) + " more"
        : String.join("; ", all);
  }

  private void cancel(String path) {
    try {
      var _ = api.call("DELETE", path, null, TestRun.class);
      progress.println("The test is cancelled.");
    } catch (BadInputException | UnavailableException e) {
      // A collector that is gone has forgotten the test, and its agents stop when it is back.
    }
  }
}
