package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.log.CountingStream;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.triage.Triage;
import io.rackmedic.agent.triage.TriageOfFiles;
import io.rackmedic.cli.output.LogVerdictText;
import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Progress;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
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
        "Diagnose saved kernel logs, the logs of NCCL and PyTorch jobs, and the output of"
            + " nvidia-smi, ibstat, mlxlink, dcgmi, lspci, perftest and others. Exits 0 if healthy,"
            + " 1 if degraded, 2 if failed, 3 if unknown.")
public final class TriageCommand implements Subcommand {

  @Spec CommandSpec spec;
  @Mixin Output output = new Output();

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "The logs, or - for standard input. The worst of them gives the verdict.")
  List<Path> files;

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

  private volatile Supplier<String> progress = () -> "";

  @Override
  public Integer call() {
    LogSettings site = AgentSettings.config(AgentSettings.of(spec)).rules().log();
    var paths = new LinkedHashMap<String, Path>();
    files.forEach(file -> paths.put(isPiped(file) ? "standard input" : file.toString(), file));
    Triage.Result result;
    try (var _ = new Progress(spec.commandLine().getErr(), () -> progress.get())) {
      result =
          TriageOfFiles.of(
              List.copyOf(paths.keySet()),
              name -> open(name, requireNonNull(paths.get(name))),
              new LogSettings(site.xids(), site.sxids(), site.drills() || drills));
    }
    output.print(result, terminal -> tell(paths.firstEntry().getKey(), result, terminal));
    return result.health().exitCode();
  }

  private static boolean isPiped(Path file) {
    return file.toString().equals("-");
  }

  private InputStream open(String name, Path file) throws IOException {
    var in = new CountingStream(isPiped(file) ? System.in : Files.newInputStream(file));
    progress = () -> (in.count() >> 20) + " MiB of " + name + " read";
    return in;
  }

  private static void tell(String firstName, Triage.Result result, Terminal terminal) {
    List<Triage.FileVerdict> several = result.files();
    if (several != null) {
      several.forEach(file -> tell(file, terminal));
    }
    tell(
        several == null
            ? new Triage.FileVerdict(firstName, result.health(), result.lines(), result.test())
            : new Triage.FileVerdict("Together", result.health(), result.lines(), null),
        terminal);
    var text = new NodeText(terminal);
    text.detail("judged", String.join(", ", result.judged()));
    if (result.verdict() != null) {
      new LogVerdictText(terminal).tell(result.verdict());
    }
    tellByHost(result.findings(), terminal);
    text.doubts(
        result.blindSpots(),
        result.userSpaceLines() == 0
            ? List.of()
            : List.of(
                "Ignored "
                    + Texts.count(result.userSpaceLines(), "line")
                    + " that the kernel did not write. To count them, add --drills."));
  }

  /** Hosts that have the same findings are told of together, with the first one's evidence. */
  private static void tellByHost(List<Finding> findings, Terminal terminal) {
    var text = new NodeText(terminal);
    var byHost = new LinkedHashMap<String, List<Finding>>();
    findings.forEach(finding ->
        byHost
            .computeIfAbsent(requireNonNullElse(finding.host(), ""), _ -> new ArrayList<>())
            .add(finding));
    text.findings(requireNonNullElse(byHost.remove(""), List.of()));
    var alike = new LinkedHashMap<List<String>, List<String>>();
    byHost.forEach((host, its) ->
        alike
            .computeIfAbsent(
                its.stream().map(each -> each.shownSeverity() + each.title()).toList(),
                _ -> new ArrayList<>())
            .add(host));
    for (List<String> hosts : alike.values()) {
      List<Finding> shared = requireNonNull(byHost.get(hosts.getFirst()));
      terminal.line("");
      terminal.line(
          new Span(
              (hosts.size() == 1 ? "Host " : "Hosts ") + Hostlist.compress(hosts) + ": ",
              Terminal.Tone.STRONG),
          Span.of(Health.of(shared, true)),
          Span.plain(hosts.size() == 1 ? "" : " (evidence from " + hosts.getFirst() + ")"));
      text.findings(shared);
    }
  }

  private static void tell(Triage.FileVerdict file, Terminal terminal) {
    terminal.line(
        new Span(file.name() + ": ", Terminal.Tone.STRONG),
        Span.of(file.health()),
        Span.plain(" (" + Texts.count(file.lines(), "line") + ")"));
    LinkTestResult test = file.test();
    if (test != null && test.ok()) {
      new NodeText(terminal)
          .detail(
              test.tool(),
              (test.gbps() != null
                      ? String.format(Locale.ROOT, "%.2f Gb/s", test.gbps())
                      : test.usec() + " microseconds")
                  + (test.bytes() == null ? "" : " with messages of " + test.bytes() + " bytes")
                  + ". The test finished. Compare this figure with the link's rate, which the"
                  + " file does not give.");
    }
  }
}
