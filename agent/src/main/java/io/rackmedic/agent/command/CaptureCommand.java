package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.capture.Capture;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rackmedic capture}. */
@Command(
    name = "capture",
    description =
        "Save this node's state and kernel log as a zip archive, such as for a vendor's ticket."
            + " 'check --capture' diagnoses the archive on any machine.")
public final class CaptureCommand implements Subcommand {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private record Written(String file, Health health, boolean masked) {}

  @Spec CommandSpec spec;
  @Mixin NodeOptions options = new NodeOptions();
  @Mixin Output output = new Output();

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "The archive to write. It must not exist yet. Default: rackmedic-capture-TIME.zip")
  @Nullable Path file;

  @Option(
      names = "--mask",
      description =
          "Replace host name, serial numbers, UUIDs, GUIDs, addresses and program names, and keep"
              + " only the drivers' lines of the kernel log.")
  boolean mask;

  @Override
  public Integer call() throws IOException {
    Settings settings = AgentSettings.of(spec);
    Path target =
        requireNonNullElse(
            file, Path.of("rackmedic-capture-" + STAMP.format(Clock.SYSTEM.now()) + ".zip"));
    var archive = new ByteArrayOutputStream();
    LocalCheck.Result result =
        Capture.write(
            archive,
            AgentSettings.config(settings),
            Host.at(AgentSettings.root(settings)),
            Clock.SYSTEM,
            ThisNode.agentState(settings),
            Capture.Extent.whole(mask));
    // The kernel log is root's to read, and so is its copy.
    DataFolder.writeNewPrivate(target, archive.toByteArray());
    output.print(
        new Written(target.toString(), result.health(), mask),
        terminal -> {
          terminal.line("Wrote " + target + ". The node is " + result.health().word() + ".");
          terminal.line(
              mask
                  ? "Identifiers are masked. Look through it before you send it."
                  : "It holds the host name, serial numbers and the whole kernel log; --mask hides"
                      + " them.");
          result.limitations().forEach(terminal::line);
        });
    return 0;
  }
}
