package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.Output;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Asks a person at a terminal before an order takes out more nodes than the limit allows. */
final class LimitQuestion {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = {"-y", "--yes"},
      description =
          "Do not ask, even if this goes past the limit on nodes out of service. Only a terminal is"
              + " ever asked.")
  boolean yes;

  void ask(ApiClient api, String hostlist) {
    if (yes || !Output.isTerminal()) {
      return;
    }
    Overview fleet = api.get("overview", Overview.class);
    long more =
        api.get("nodes?nodes=" + ApiClient.encode(hostlist), NodeView.Page.class).nodes().stream()
            .filter(node -> !node.careOrNone().isOutOfService())
            .count();
    int left = requireNonNullElse(fleet.placesLeft(), fleet.mostOut() - fleet.outOfService());
    if (more > Math.max(0, left)) {
      PrintWriter err = command.commandLine().getErr();
      err.printf(
          "This takes %s out of service at once. The limit allows %d, and has room for %d"
              + " now.%n'rackmedic rollout' takes nodes a few at a time. Go on? [y/N] ",
          Texts.count(more, "node"), fleet.mostOut(), Math.max(0, left));
      err.flush();
      if (!requireNonNullElse(requireNonNull(System.console()).readLine(), "")
          .strip()
          .matches("(?i)y(es)?")) {
        throw new BadInputException("Nothing was changed.");
      }
    }
  }
}
