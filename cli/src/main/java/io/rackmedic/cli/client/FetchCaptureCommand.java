package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.runtime.process.DataFolder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic fetch-capture}. */
@Command(
    name = "fetch-capture",
    description = "Download the capture that Rackmedic saved before it last rebooted a node.")
public final class FetchCaptureCommand extends ClientCommand {
  private record Written(String file, Instant takenAt) {}

  private record Several(List<Written> captures) {}

  @Parameters(
      index = "0",
      paramLabel = "NODES",
      description = "A node, or a hostlist such as gpu[01-16].")
  String nodes;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "The archive to write. It must not exist yet. Default: NODE-capture.zip")
  @Nullable Path file;

  @Override
  public Integer call() {
    if (file != null && Hostlist.expandSome(nodes).size() > 1) {
      throw new BadInputException("Leave out FILE for several nodes. Each gets NODE-capture.zip.");
    }
    List<Written> written = Hostlist.expandSome(nodes).stream().map(this::fetch).toList();
    output.print(
        Hostlist.isName(nodes) ? written.getFirst() : new Several(written),
        terminal ->
            written.forEach(each ->
                terminal.line(
                    "Wrote "
                        + each.file()
                        + ", taken at "
                        + FleetText.time(each.takenAt())
                        + ". It holds the host name, serial numbers and the kernel log,"
                        + " unmasked.")));
    return 0;
  }

  private Written fetch(String node) {
    SavedCapture capture = api.get("nodes/" + node + "/capture", SavedCapture.class);
    Path target = requireNonNullElse(file, Path.of(node + "-capture.zip"));
    DataFolder.writeNewPrivate(target, Base64.getMimeDecoder().decode(capture.zip()));
    return new Written(target.toString(), capture.takenAt());
  }
}
