package io.rackmedic.agent.command;

import io.rackmedic.cli.client.ReleaseOptions;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rackmedic release}. */
@Command(
    name = "release",
    description =
        "End your hold on some nodes. This also resets their count of repair attempts, and undoes a"
            + " 'reject'.")
public final class ReleaseCommand extends HoldCommandBase {
  private record Released(boolean wasHeld) {}

  @Mixin ReleaseOptions options = new ReleaseOptions();

  @Override
  int throughCollector(String hostlist) {
    return options.release(target.api, output, hostlist);
  }

  @Override
  void onThisNode(Path file) throws IOException {
    if (options.areGiven()) {
      throw new BadInputException(
          "--hold, --all and --state-id are for the collector's holds. Leave them out with"
              + " --here.");
    }
    var answer = new Released(Files.deleteIfExists(file));
    output.print(
        answer,
        terminal ->
            terminal.line(
                answer.wasHeld()
                    ? "The hold that was set on this node has ended."
                    : "No hold was set on this node with --here. To end one that was set through"
                        + " the collector, run 'rackmedic release NODE'."));
  }
}
