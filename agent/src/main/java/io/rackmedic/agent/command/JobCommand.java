package io.rackmedic.agent.command;

import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.triage.Triage;
import io.rackmedic.agent.triage.TriageOfFiles;
import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.JobText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Progress;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.job.LogSuspects;
import io.rackmedic.core.text.Durations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rackmedic job}. It is the agent's command because it reads logs as triage does. */
@Command(
    name = "job",
    description =
        "Say whether a node is why a job died, hangs or is slow. Exits 0 with no sign of a hardware"
            + " fault, 1 if one is suspected or the job hangs, 2 if there was one, 3 if that is"
            + " unknown.")
public final class JobCommand implements Subcommand {
  /** NCCL is asked twice, and may take 15 s each time. */
  private static final Duration ANSWERED_WITHIN = Duration.ofMinutes(2);

  @Spec CommandSpec spec;
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  @Parameters(paramLabel = "ID", description = "A Slurm job's id, or a pod as NAMESPACE/NAME.")
  String id;

  @Option(
      names = "--log",
      paramLabel = "FILE",
      description =
          "The job's output, or - for standard input. It can be given several times, and stays on"
              + " this machine.")
  List<String> logs = List.of();

  @Option(
      names = "--watch",
      paramLabel = "DURATION",
      description = "How long a running job is watched, up to 2m. Default: 20s.")
  String watch = "20s";

  @Option(
      names = "--link",
      description =
          "Only print an address at which the job's owner can see its report for 30 days.")
  boolean link;

  @Override
  public Integer call() {
    String query = "?id=" + ApiClient.encode(id);
    if (link) {
      return printLink(api.get("job/link" + query, JobReport.Link.class));
    }
    Duration watched = Durations.parse(watch);
    JobReport report;
    try (var _ = new Progress(spec.commandLine().getErr(), () -> "looking at job " + id)) {
      Triage.Result read =
          logs.isEmpty()
              ? null
              : TriageOfFiles.of(
                  logs,
                  name -> name.equals("-") ? System.in : Files.newInputStream(Path.of(name)),
                  LogSettings.DEFAULT);
      JobReport told =
          api.call(
              "GET",
              "job" + query + "&watch=" + watched.toSeconds() + "s&addresses=" + (read != null),
              null,
              JobReport.class,
              watched.plus(ANSWERED_WITHIN));
      report = read == null ? told : LogSuspects.add(told, read.verdict(), read.findings());
    }
    output.print(report, terminal -> new JobText(terminal).report(report));
    return report.verdict().exitCode();
  }

  private int printLink(JobReport.Link made) {
    output.print(
        made,
        terminal -> {
          terminal.line(api.firstUrl() + made.path());
          terminal.line(
              "Anyone with this address can see job "
                  + id
                  + ", and nothing else, until "
                  + FleetText.time(made.until())
                  + ".");
        });
    return 0;
  }
}
