package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.core.api.NodeView;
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
        "Pause automatic repairs and paging for some nodes while you work on them. A hold drains"
            + " nothing. The agents close NVML, so that the driver can be upgraded.")
public final class HoldCommand extends HoldCommandBase {
  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "The reason, which is shown to other operators.")
  String reason = "";

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "How long the hold lasts. Default: 4h.")
  String duration = "4h";

  @Override
  int throughCollector(String hostlist) {
    var request = new Requests.NewHold(hostlist, reason, duration);
    NodeView.Page changed = target.api.call("POST", "holds", request, NodeView.Page.class);
    output.print(
        changed, terminal -> new FleetText(terminal, Clock.SYSTEM.now()).fleet(changed.nodes()));
    return 0;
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
                    + ". Within 5 s its agent closes NVML, so that the driver can be upgraded."));
  }
}
