package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.capture.CaptureReader;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic check}. */
@Command(
    name = "check",
    description =
        "Check this node's health once. Exits 0 if healthy, 1 if degraded, 2 if failed, 3 if"
            + " unknown.")
public final class CheckCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin NodeOptions options = new NodeOptions();
  @Mixin Output output = new Output();

  @Option(
      names = "--fix",
      description =
          "Make the repairs that are safe beside jobs, such as loading a module, then check again.")
  boolean fix;

  @Option(
      names = "--capture",
      paramLabel = "FILE",
      description = "Check an archive from 'rackmedic capture' instead of this node.")
  @Nullable Path capture;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Also say, line by line, whether the node meets this profile.")
  @Nullable Path profile;

  @Override
  public Integer call() {
    Profile wanted = profile == null ? null : ProfileFile.read(profile);
    // An archive given as the root is plainly meant as a capture.
    Path archive =
        capture != null
                || options.host.root == null
                || !Files.isRegularFile(Path.of(options.host.root))
            ? capture
            : Path.of(options.host.root);
    LocalCheck check =
        (archive == null
                ? ThisNode.check(AgentSettings.of(spec)).predictingRefusals()
                : ofCapture(archive))
            .against(wanted);
    LocalCheck.Result result = fix ? check.fix() : check.check();
    output.print(result, terminal -> tell(result, terminal));
    return result.health().exitCode();
  }

  private LocalCheck ofCapture(Path archive) {
    if (fix) {
      throw new BadInputException("A capture cannot be repaired. Leave out --fix.");
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(archive))) {
      return CaptureReader.open(in, archive.toString());
    } catch (IOException e) {
      throw new BadInputException("Cannot read " + archive + ": " + Texts.reason(e) + ".", e);
    }
  }

  private static void tell(LocalCheck.Result result, Terminal terminal) {
    var text = new NodeText(terminal);
    terminal.line(new Span(result.node() + ": ", Terminal.Tone.STRONG), Span.of(result.health()));
    for (LocalCheck.Attempt attempt :
        requireNonNullElse(result.repairs(), List.<LocalCheck.Attempt>of())) {
      terminal.line("");
      terminal.paragraph(
          Span.of(attempt.outcome()),
          NodeText.MARGIN,
          attempt.action().title() + (attempt.detail().isEmpty() ? "" : ": " + attempt.detail()));
      text.steps(attempt.steps());
    }
    // The profile's own table tells of its lines.
    text.findings(
        result.findings().stream()
            .filter(finding -> !finding.check().equals(Requirement.CHECK))
            .toList());
    text.doubts(
        result.blindSpots().stream()
            .filter(spot -> !spot.check().equals(Requirement.CHECK))
            .toList(),
        result.limitations());
    if (result.profile() != null) {
      text.requirements(result.profile());
    }
    text.hardware(result.gpus(), result.ports(), result.versions());
    if (result.wouldRefuse() != null) {
      result
          .wouldRefuse()
          .forEach(
              (action, reason) -> text.detail("Refuses", action + " would be refused: " + reason));
    }
  }
}
