package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.process.DataFolder;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.text.Hostlist;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic fetch-capture}. */
@Command(
    name = "fetch-capture",
    description =
        "Write the capture that was saved on the collector before a node's latest reboot.")
public final class FetchCaptureCommand extends ClientCommand {
  private record Written(String file, Instant takenAt) {}

  @Parameters(index = "0", paramLabel = "NODE")
  String node;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "It must not exist yet. Default: NODE-capture.zip")
  @Nullable Path file;

  @Override
  public Integer call() {
    SavedCapture capture =
        api.get("nodes/" + Hostlist.requireName(node) + "/capture", SavedCapture.class);
    Path target = requireNonNullElse(file, Path.of(node + "-capture.zip"));
    DataFolder.writeNewPrivate(target, Base64.getMimeDecoder().decode(capture.zip()));
    output.print(
        new Written(target.toString(), capture.takenAt()),
        terminal ->
            terminal.line(
                "Wrote "
                    + target
                    + ", taken at "
                    + FleetText.time(capture.takenAt())
                    + ". It is not masked."));
    return 0;
  }
}
