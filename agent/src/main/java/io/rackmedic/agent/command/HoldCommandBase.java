package io.rackmedic.agent.command;

import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A hold is set and ended either through the collector or on the node itself, and only there. */
abstract class HoldCommandBase implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin TargetOptions target = new TargetOptions();
  @Mixin Output output = new Output();

  @Parameters(arity = "0..1", paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  @Nullable String nodes;

  @Option(names = "--here", description = "Act on this node directly, without a collector.")
  boolean here;

  abstract int throughCollector(String hostlist);

  abstract void onThisNode(Path file) throws IOException;

  @Override
  public final Integer call() {
    if (here == (nodes != null)) {
      throw new BadInputException(
          "Give either NODES, such as gpu[01-16], or --here on the node itself.");
    }
    if (nodes != null) {
      return throughCollector(nodes);
    }
    Path data = AgentSettings.data(AgentSettings.of(spec));
    if (!Files.isDirectory(data)) {
      throw new BadInputException(
          "No agent keeps its data in "
              + data
              + ". Run this as the agent's user, or give its --data.");
    }
    try {
      onThisNode(data.resolve(LocalHold.FILE));
      return 0;
    } catch (IOException e) {
      throw new BadInputException("Cannot write in " + data + ": " + Texts.reason(e) + ".", e);
    }
  }
}
