package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.run.LocalCheck;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.process.Subcommand;
import io.rackmedic.cli.settings.Settings;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic check}. */
@Command(
    name = "check",
    description =
        "Take one look at this node. Exits 0 if healthy, 1 degraded, 2 failed, 3 unknown.")
public final class CheckCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin NodeOptions options = new NodeOptions();
  @Mixin Output output = new Output();

  @Option(
      names = "--fix",
      description = "Make the harmless repairs, and report the state after them.")
  boolean fix;

  @Override
  public Integer call() {
    Settings settings = AgentSettings.of(spec);
    var check =
        new LocalCheck(
            AgentSettings.config(settings),
            Host.at(AgentSettings.root(settings)),
            Clock.SYSTEM,
            agentState(AgentSettings.data(settings)));
    LocalCheck.Result result = fix ? check.fix() : check.check();
    output.print(result, terminal -> tell(result, terminal));
    return result.health().exitCode();
  }

  private static Optional<String> agentState(Path data) {
    try {
      return Optional.of(Files.readString(data.resolve(StateFile.NAME)));
    } catch (IOException e) {
      // No agent runs here, or its folder is root's. The node is judged without its past.
      return Optional.empty();
    }
  }

  private static void tell(LocalCheck.Result result, Terminal terminal) {
    var text = new NodeText(terminal);
    terminal.line(new Span(result.node() + ": ", Terminal.Tone.STRONG), Span.of(result.health()));
    for (LocalCheck.Attempt attempt :
        requireNonNullElse(result.repairs(), List.<LocalCheck.Attempt>of())) {
      terminal.line("");
      terminal.paragraph(
          Span.of(attempt.outcome()),
          NodeText.MARGIN,
          attempt.action().title() + (attempt.detail().isEmpty() ? "" : ": " + attempt.detail()));
      text.steps(attempt.steps());
    }
    text.findings(result.findings());
    text.doubts(result.blindSpots(), result.limitations());
    text.hardware(result.gpus(), result.ports(), result.versions());
  }
}
