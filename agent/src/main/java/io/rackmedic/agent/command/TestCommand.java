package io.rackmedic.agent.command;

import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.BadInputException;
import picocli.CommandLine.Command;

/** {@code rackmedic test}. */
@Command(
    name = "test",
    description =
        "Put links, GPUs or a site's probe to the test. Exits 0 if passed, 1 doubtful, 2 failed, 3"
            + " unknown.",
    subcommands = {
      LinkTestCommand.OfNode.class,
      LinkTestCommand.OfFabric.class,
      NodeTestCommand.OfGpus.class,
      NodeTestCommand.OfProbe.class
    })
public final class TestCommand implements Subcommand {
  @Override
  public Integer call() {
    throw new BadInputException(
        "Say what to test: test link, test fabric, test gpu or test probe.");
  }
}
