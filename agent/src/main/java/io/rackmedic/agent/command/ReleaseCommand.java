package io.rackmedic.agent.command;

import io.rackmedic.core.api.Requests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code rackmedic release}. */
@Command(
    name = "release",
    description =
        "End the hold on some nodes. This also resets their count of repair attempts, and undoes a"
            + " 'reject'.")
public final class ReleaseCommand extends HoldCommandBase {
  private record Released(boolean wasHeld) {}

  @Override
  int throughCollector(String hostlist) {
    return post("releases", new Requests.Nodes(hostlist));
  }

  @Override
  void onThisNode(Path file) throws IOException {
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
