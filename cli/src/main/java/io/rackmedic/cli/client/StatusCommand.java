package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetRows;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Screen;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic status}. */
@Command(name = "status", description = "Show the fleet, worst first, or one node in full.")
public final class StatusCommand extends ClientCommand implements Output.Tabular {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "A node, or a hostlist such as gpu[01-16].")
  @Nullable String nodes;

  @Option(
      names = {"-w", "--watch"},
      description = "Refresh the display every 2 seconds, until Ctrl-C.")
  boolean watch;

  @Override
  public Integer call() throws InterruptedException {
    if (watch && !output.isText()) {
      throw new BadInputException(
          "--watch works only with text output. A program can poll GET /api/v1/overview instead.");
    }
    NodeView.Page page = fetch();
    if (watch) {
      watch(page);
    }
    return show(page, FleetRows.ofNodes(page.nodes()), text -> tell(page, overview(), text));
  }

  private NodeView.Page fetch() {
    return api.get(
        nodes == null ? "nodes" : "nodes?nodes=" + ApiClient.encode(nodes), NodeView.Page.class);
  }

  private Overview overview() {
    return api.get("overview", Overview.class);
  }

  private void tell(NodeView.Page page, Overview overview, FleetText text) {
    if (nodes != null && page.nodes().size() == 1) {
      text.node(page.nodes().getFirst());
    } else {
      text.fleet(page.nodes());
    }
    text.warnOfFleetTroubles(overview);
    if (nodes == null && overview.withoutAgent() != null) {
      text.warnOfMissingAgents(overview.withoutAgent());
    }
  }

  /** It outlasts a restart of the collector, and shows nothing stale meanwhile. */
  private void watch(NodeView.Page first) throws InterruptedException {
    var screen = new Screen(spec.commandLine().getOut());
    Consumer<Terminal> view = viewOf(first);
    while (true) {
      screen.show("rackmedic status at " + FleetText.time(Clock.SYSTEM.now()), view);
      Thread.sleep(POLL_INTERVAL);
      try {
        view = viewOf(fetch());
      } catch (UnavailableException e) {
        view =
            terminal ->
                terminal.paragraph(
                    new Span("no answer", Terminal.Tone.BAD),
                    NodeText.MARGIN,
                    e.getMessage() + " Trying again.");
      }
    }
  }

  private Consumer<Terminal> viewOf(NodeView.Page page) {
    Overview overview = overview();
    return terminal -> tell(page, overview, new FleetText(terminal, Clock.SYSTEM.now()));
  }
}
