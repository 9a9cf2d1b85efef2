package io.rackmedic.agent.command;

import io.rackmedic.cli.client.AcceptanceCommand;
import io.rackmedic.cli.client.CancelTestCommand;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.BadInputException;
import picocli.CommandLine.Command;

/** {@code rackmedic test}. */
@Command(
    name = "test",
    description =
        "Test links, GPUs or a whole rack, or run one of the site's probes. Exits 0 if passed, 1 if"
            + " doubtful, 2 if failed, 3 if unknown.",
    subcommands = {
      LinkTestCommand.OfNode.class,
      LinkTestCommand.OfFabric.class,
      NodeTestCommand.OfGpus.class,
      NodeTestCommand.OfBurn.class,
      NodeTestCommand.OfCopies.class,
      NodeTestCommand.OfNccl.class,
      NodeTestCommand.OfProbe.class,
      AcceptanceCommand.class,
      CancelTestCommand.class
    })
public final class TestCommand implements Subcommand {
  @Override
  public Integer call() {
    throw new BadInputException(
        "Give a subcommand: link, fabric, gpu, burn, copies, nccl, probe, acceptance or cancel.");
  }
}
