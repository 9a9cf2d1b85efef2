package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic return}. */
@Command(
    name = "return",
    description =
        "Bring back nodes that Rackmedic, or the scheduler by itself, keeps out of service: end"
            + " their hold, test them, and give them to the scheduler.")
public final class ReturnCommand extends TreatmentCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(names = "--untested", description = "Give them back now, as they are.")
  boolean untested;

  @Override
  public Integer call() throws InterruptedException {
    return treat("returns", new Requests.Return(nodes, untested));
  }
}
