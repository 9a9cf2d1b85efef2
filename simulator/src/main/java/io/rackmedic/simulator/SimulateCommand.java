package io.rackmedic.simulator;

import io.rackmedic.agent.command.AgentCommand;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.Logging;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic simulate}. */
@Command(
    name = "simulate",
    description =
        "Connect simulated nodes of 8 GPUs and 8 ports to a collector. They stay in its records,"
            + " marked as simulated.")
public final class SimulateCommand implements Subcommand {
  private static final int MAX_NODES = 100_000;

  @Spec CommandSpec spec;

  @Option(
      names = "--collector",
      required = true,
      paramLabel = "HOST:PORT",
      description =
          "The collector's --agent-listen address. Separate several collectors with commas.")
  String collector = "";

  @Option(
      names = "--token-file",
      required = true,
      paramLabel = "FILE",
      description = "A copy of the collector's join.token.")
  Path tokenFile = Path.of("");

  @Option(
      names = "--nodes",
      required = true,
      paramLabel = "N",
      description = "How many nodes to simulate.")
  int nodes;

  @Option(
      names = "--prefix",
      paramLabel = "TEXT",
      description = "The prefix of the nodes' names. Default: sim")
  String prefix = "sim";

  @Option(
      names = "--faults",
      description = "Inject a fault every 8 seconds, into one node after another.")
  boolean faults;

  @Override
  public Integer call() throws InterruptedException {
    if (nodes < 1 || nodes > MAX_NODES) {
      throw new BadInputException("--nodes must be from 1 to " + MAX_NODES + ".");
    }
    List<Address> addresses = Value.ofText("--collector", collector).oneOrMore(Address::parse);
    JoinToken token = AgentSettings.readJoinToken(tokenFile);
    Logging.warningsOnly();
    SimulatedFleet fleet =
        SimulatedFleet.start(
            AgentCommand.smallVertx(), addresses, token, prefix, nodes, faults ? nodes : 0);
    if (faults) {
      fleet.injectFaults(
          IntStream.rangeClosed(1, nodes).boxed().toList(), List.of(SimulatedFault.values()));
    }
    spec.commandLine()
        .getErr()
        .println("Simulating " + Texts.count(nodes, "node") + ". Stop with Ctrl-C.");
    return Daemons.serveUntilStopped(() -> {});
  }
}
