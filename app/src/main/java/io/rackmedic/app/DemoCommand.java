package io.rackmedic.app;

import io.rackmedic.agent.command.AgentCommand;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.run.AgentProcess;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.collector.run.Collector;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.Logging;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.simulator.SimulatedFleet;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic demo}. */
@Command(
    name = "demo",
    description =
        "Run a collector, this machine's agent (observing only) and a simulated fleet with faults,"
            + " all on loopback.")
public final class DemoCommand implements Subcommand {

  private static final int MAX_NODES = 500;
  private static final String LOOPBACK = "127.0.0.1";

  @Spec CommandSpec spec;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For metrics and the API. Default: 9477, or any free one if that is taken.")
  @Nullable Integer port;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "How many to simulate, from 12 (the default) to 500.")
  int nodes = DemoScenario.NODES;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (nodes < DemoScenario.NODES || nodes > MAX_NODES) {
      throw new BadInputException(
          "--nodes must be from " + DemoScenario.NODES + " to " + MAX_NODES + ".");
    }
    Logging.quiet();
    Terminal terminal = Output.terminal(spec);
    Address listen = port == null ? usualOrFree() : Address.parse(LOOPBACK + ":" + port);
    Path data = Files.createTempDirectory("rackmedic-demo");

    Files.writeString(data.resolve(DemoScenario.CABLING_FILE), DemoScenario.cabling(nodes));
    Path file = Files.writeString(data.resolve("collector.yaml"), DemoScenario.settings(nodes));
    Supplier<Settings> settings =
        () ->
            Settings.gather(
                CollectorSettings.ALL,
                file,
                Map.of(),
                Map.of(
                    "--data",
                    data.toString(),
                    "--listen",
                    listen.toString(),
                    "--agent-listen",
                    LOOPBACK + ":0"));
    Collector collector;
    try {
      collector =
          new Collector(
              CollectorSettings.config(settings.get(), false),
              new Collector.Origin(settings.get(), settings),
              Clock.SYSTEM,
              entry -> DemoNarration.narrate(terminal, entry));
    } catch (RuntimeException e) {
      delete(data);
      throw e;
    }
    JoinToken token = AgentSettings.readJoinToken(data.resolve("join.token"));
    Host machine = Host.at(Path.of("/"));
    String name =
        AgentCommand.shortHostName(machine)
            .filter(host -> !host.startsWith("sim"))
            .orElse("this-machine");
    introduce(terminal, collector.address(), data, name);

    Vertx vertx = AgentCommand.smallVertx();
    var agent =
        new AgentProcess(
            AgentConfig.DEFAULT.observing(),
            machine,
            new MemoryStorage(),
            WebSocketTransport.toEach(
                WebSocketTransport.client(vertx, token, 1),
                List.of(collector.agentAddress()),
                name,
                Secrets.generate(),
                token));
    DemoScenario.play(
        SimulatedFleet.start(
            vertx,
            List.of(collector.agentAddress()),
            token,
            DemoScenario.PREFIX,
            nodes,
            DemoScenario.NODES),
        collector);
    return Daemons.serveUntilStopped(() -> {
      agent.close();
      collector.close();
      delete(data);
    });
  }

  private static Address usualOrFree() {
    try (var _ =
        new ServerSocket(
            CollectorConfig.USUAL_LISTEN.port(), 1, InetAddress.getLoopbackAddress())) {
      return CollectorConfig.USUAL_LISTEN;
    } catch (IOException e) {
      return new Address(LOOPBACK, 0);
    }
  }

  private void introduce(Terminal terminal, Address address, Path data, String machine)
      throws IOException {
    terminal.line(new Span("Rackmedic demo", Terminal.Tone.STRONG));
    terminal.line(
        nodes
            + " simulated nodes break and are repaired, through the real agent logic and real TLS"
            + " connections.");
    terminal.line(
        "In three minutes six nodes have their acceptance, a flapping port is healed, a GPU is"
            + " quarantined, a switch dies and an upgrade is rolled out. Every wait is cut to"
            + " seconds.");
    terminal.line("This machine (" + machine + ") is only observed: nothing on it is changed.");
    terminal.line("");
    terminal.line(
        "  Page     http://"
            + address
            + "/#token="
            + Files.readString(data.resolve("admin.token")).strip());
    terminal.line("  Metrics  http://" + address + "/metrics");
    String command = System.getProperty("rackmedic.command", "rackmedic");
    String options = " --url http://" + address + " --token-file " + data.resolve("admin.token");
    terminal.line("  Fleet    " + command + " status" + options);
    terminal.line(
        "  Also try "
            + command
            + " report, rollout show, rma "
            + SimulatedFleet.nameOf(DemoScenario.PREFIX, 4)
            + " and test acceptance --list, with the same options.");
    terminal.line("");
    terminal.line("Stop with Ctrl-C.");
    terminal.line("");
  }

  private static void delete(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
      Files.delete(folder);
    } catch (IOException e) {
      System.err.println("rackmedic: could not remove " + folder + ": " + Texts.reason(e));
    }
  }
}
