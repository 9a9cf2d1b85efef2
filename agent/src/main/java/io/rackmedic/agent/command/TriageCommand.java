package io.rackmedic.agent.command;

import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.Triage;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Progress;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rackmedic triage}. */
@Command(
    name = "triage",
    description =
        "Diagnose a saved kernel log (dmesg, journalctl, syslog or raw kmsg, plain or gzipped), or"
            + " the output of perftest or ibping. Exits 0 if healthy, 1 if degraded, 2 if failed, 3"
            + " if unknown.")
public final class TriageCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin Output output = new Output();

  @Parameters(paramLabel = "FILE", description = "The log, or - for standard input.")
  Path file;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Agent settings, for their Xid overrides. Default: /etc/rackmedic/agent.yaml")
  @Nullable String config;

  @Option(
      names = "--drills",
      description =
          "Also count lines that were written from user space, such as a test Xid echoed into"
              + " /dev/kmsg.")
  boolean drills;

  @Override
  public Integer call() {
    LogSettings site = AgentSettings.config(AgentSettings.of(spec)).rules().log();
    boolean piped = file.toString().equals("-");
    String name = piped ? "standard input" : file.toString();
    Triage.Result result;
    try (var in = new Counted(piped ? System.in : Files.newInputStream(file));
        var _ =
            new Progress(
                spec.commandLine().getErr(),
                () -> (in.bytes.get() >> 20) + " MiB of " + name + " read")) {
      result =
          Triage.of(in, name, new LogSettings(site.xids(), site.sxids(), site.drills() || drills));
    } catch (IOException e) {
      throw new BadInputException("Cannot read " + name + ": " + Texts.reason(e) + ".", e);
    }
    output.print(
        result,
        terminal -> {
          terminal.line(
              new Span(name + ": ", Terminal.Tone.STRONG),
              Span.of(result.health()),
              Span.plain(" (" + Texts.count(result.lines(), "line") + ")"));
          var text = new NodeText(terminal);
          LinkTestResult test = result.test();
          if (test != null && test.ok()) {
            text.detail(
                test.tool(),
                (test.gbps() != null
                        ? String.format(Locale.ROOT, "%.2f Gb/s", test.gbps())
                        : test.usec() + " microseconds")
                    + (test.bytes() == null ? "" : " with messages of " + test.bytes() + " bytes")
                    + ". The test finished. Compare this figure with the link's rate, which the"
                    + " file does not give.");
          }
          text.findings(result.findings());
          text.doubts(
              result.blindSpots(),
              result.userSpaceLines() == 0
                  ? List.of()
                  : List.of(
                      "Ignored "
                          + Texts.count(result.userSpaceLines(), "line")
                          + " that the kernel did not write. To count them, add --drills."));
        });
    return result.health().exitCode();
  }

  private static final class Counted extends FilterInputStream {
    final AtomicLong bytes = new AtomicLong();

    Counted(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = super.read(buffer, offset, length);
      bytes.addAndGet(Math.max(0, count));
      return count;
    }
  }
}
