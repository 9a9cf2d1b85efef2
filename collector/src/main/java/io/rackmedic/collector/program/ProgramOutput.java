package io.rackmedic.collector.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for a program, with a deadline and a bound on its output. */
public final class ProgramOutput {
  private ProgramOutput() {}

  /** Fails with the program's own complaint unless it exits with 0. It never outlives the call. */
  public static String of(String program, Process process, Duration deadline, int mostBytes)
      throws IOException {
    try {
      process.getOutputStream().close();
      CompletableFuture<String> output = read(process.getInputStream(), mostBytes);
      CompletableFuture<String> errors = read(process.getErrorStream(), 1 << 16);
      if (!process.waitFor(deadline)) {
        throw new IOException(program + " did not answer within " + Durations.format(deadline));
      }
      if (process.exitValue() != 0) {
        String said = Texts.clip(errors.get(1, TimeUnit.SECONDS).strip(), 300);
        throw new IOException(
            program + (said.isEmpty() ? " exited with " + process.exitValue() : ": " + said));
      }
      return output.get(deadline.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new IOException(program + " could not be read: " + Texts.reason(e), null);
    } finally {
      process.destroyForcibly();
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
        task -> Daemons.named("program-output").newThread(task).start());
  }
}
