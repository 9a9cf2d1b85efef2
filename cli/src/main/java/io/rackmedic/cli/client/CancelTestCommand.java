package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.TestVerdict;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code rackmedic test cancel}. */
@Command(
    name = "cancel",
    description =
        "End a test or an acceptance that the collector is running, and give its nodes back.")
public final class CancelTestCommand implements Subcommand {
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  @Parameters(paramLabel = "ID", description = "The test's id.")
  String id;

  @Override
  public Integer call() {
    TestRun run = api.call("DELETE", "tests/" + ApiClient.encode(id), null, TestRun.class);
    output.print(
        run,
        terminal ->
            terminal.line(
                "The test of "
                    + run.request().nodes()
                    + " is over. Its verdict on what had run: "
                    + requireNonNullElse(run.verdict(), TestVerdict.UNKNOWN).word()
                    + "."));
    return 0;
  }
}
