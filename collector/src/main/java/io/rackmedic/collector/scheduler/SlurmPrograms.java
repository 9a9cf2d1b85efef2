package io.rackmedic.collector.scheduler;

import io.rackmedic.collector.program.ProgramOutput;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** Runs Slurm's programs, with a deadline and a bound on their output. */
record SlurmPrograms(Slurm.Installation installation) implements Slurm.Programs {
  private static final Duration DEADLINE = Duration.ofSeconds(30);
  private static final int MAX_OUTPUT_BYTES = 64 << 20;

  @Override
  public String run(String program, Stream<String> arguments) throws IOException {
    var builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(
                        installation.programs() == null
                            ? program
                            : installation.programs().resolve(program).toString()),
                    arguments)
                .toList());
    // A site's SQUEUE_USERS or SINFO_PARTITION would hide nodes and jobs from us.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(SINFO|SQUEUE|SCONTROL|SCANCEL)_.*|SLURM_CLUSTERS"));
    builder.environment().putAll(Map.of("SLURM_TIME_FORMAT", "%s", "LC_ALL", "C"));
    if (installation.conf() != null) {
      builder.environment().put("SLURM_CONF", installation.conf().toString());
    }
    return ProgramOutput.of(program, start(builder), DEADLINE, MAX_OUTPUT_BYTES);
  }

  /** The JDK's innermost error names no program, so it is not passed on as a cause. */
  private Process start(ProcessBuilder builder) throws IOException {
    try {
      return builder.start();
    } catch (IOException e) {
      String where = installation.programs() == null ? " from the collector's PATH" : "";
      throw new IOException(
          "cannot run %s%s (%s). Install Slurm's client programs, or set slurm.programs to their folder"
              .formatted(builder.command().getFirst(), where, Texts.reason(e).strip()),
          null);
    }
  }
}
