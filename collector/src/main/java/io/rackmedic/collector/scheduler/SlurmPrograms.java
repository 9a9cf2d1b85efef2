package io.rackmedic.collector.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
        .removeIf(name -> name.matches("(SINFO|SQUEUE|SCONTROL)_.*|SLURM_CLUSTERS"));
    builder.environment().putAll(Map.of("SLURM_TIME_FORMAT", "%s", "LC_ALL", "C"));
    if (installation.conf() != null) {
      builder.environment().put("SLURM_CONF", installation.conf().toString());
    }
    Process process = start(builder);
    try {
      process.getOutputStream().close();
      CompletableFuture<String> output = read(process.getInputStream(), MAX_OUTPUT_BYTES);
      CompletableFuture<String> errors = read(process.getErrorStream(), 1 << 16);
      if (!process.waitFor(DEADLINE)) {
        throw new IOException(program + " did not answer within " + Durations.format(DEADLINE));
      }
      if (process.exitValue() != 0) {
        String said = Texts.clip(errors.get(1, TimeUnit.SECONDS).strip(), 300);
        throw new IOException(
            program + (said.isEmpty() ? " exited with " + process.exitValue() : ": " + said));
      }
      return output.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new IOException(program + " could not be read: " + Texts.reason(e), null);
    } finally {
      process.destroyForcibly();
    }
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

  private static CompletableFuture<String> read(InputStream stream, int mostBytes) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (stream) {
            byte[] bytes = stream.readNBytes(mostBytes);
            if (bytes.length == mostBytes) {
              throw new IOException("it printed too much");
            }
            return new String(bytes, UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        task -> Daemons.named("slurm-output").newThread(task).start());
  }
}
