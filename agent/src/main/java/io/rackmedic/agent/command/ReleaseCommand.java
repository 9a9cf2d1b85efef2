package io.rackmedic.agent.command;

import io.rackmedic.core.api.Requests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code rackmedic release}. */
@Command(
    name = "release",
    description = "End the hold on some nodes, and give them their repair attempts back.")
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
                    : "No hold was set on this node."));
  }
}
