package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code rackmedic hold}. */
@Command(
    name = "hold",
    description =
        "Keep Rackmedic's hands off some nodes. Their agents let go of NVML, so that a driver can"
            + " be upgraded.")
public final class HoldCommand extends HoldCommandBase {
  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "Why, for whoever looks next.")
  String reason = "";

  @Option(names = "--for", paramLabel = "DURATION", description = "When it lapses. Default: 4h.")
  String duration = "4h";

  @Override
  int throughCollector(String hostlist) {
    return post("holds", new Requests.NewHold(hostlist, reason, duration));
  }

  @Override
  void onThisNode(Path file) throws IOException {
    Hold hold =
        Hold.of(
            requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name")),
            reason,
            duration,
            Clock.SYSTEM.now());
    Files.move(
        Files.writeString(Path.of(file + ".new"), Json.write(hold) + "\n"),
        file,
        StandardCopyOption.ATOMIC_MOVE);
    output.print(
        hold,
        terminal ->
            terminal.line(
                "This node is on hold until "
                    + FleetText.time(hold.until())
                    + ". Its agent lets go of NVML within 5 s."));
  }
}
