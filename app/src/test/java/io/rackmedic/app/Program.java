package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test has started, with its output in files. */
public record Program(Process process, Path outFile, Path errFile) implements AutoCloseable {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  public static final String RACKMEDIC = CHECKOUT.resolve("bin/rackmedic").toString();

  public static Program start(Path folder, Map<String, String> environment, Object... command)
      throws IOException {
    Path out = Files.createTempFile(folder, "out", ".log");
    Path err = Files.createTempFile(folder, "err", ".log");
    var builder =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("RACKMEDIC_"));
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().close();
    return new Program(process, out, err);
  }

  /** Runs a command to its end. */
  public static Program run(Path folder, Object... command)
      throws IOException, InterruptedException {
    return start(folder, Map.of(), command).finish(Duration.ofSeconds(60));
  }

  public static Program rackmedic(Path folder, Object... arguments)
      throws IOException, InterruptedException {
    return run(folder, Stream.concat(Stream.of(RACKMEDIC), Stream.of(arguments)).toArray());
  }

  Program finish(Duration deadline) throws IOException, InterruptedException {
    boolean ended = process.waitFor(deadline);
    close();
    assertThat(ended).as("ended in time: %s%s", out(), err()).isTrue();
    return this;
  }

  public Program succeeded() throws IOException {
    assertThat(exitCode()).as(out() + err()).isZero();
    return this;
  }

  int exitCode() {
    return process.exitValue();
  }

  public String out() throws IOException {
    return Files.readString(outFile);
  }

  String err() throws IOException {
    return Files.readString(errFile);
  }

  /** Waits for standard output or error to match. */
  public Matcher awaitOutput(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(50))
        .failFast(() -> {
          // A program may end just after it has printed what is awaited.
          if (!process.isAlive()) {
            assertThat(out() + err()).as("all of its output").containsPattern(pattern);
          }
        })
        .untilAsserted(() -> assertThat(out() + err()).containsPattern(pattern));
    Matcher found = pattern.matcher(out() + err());
    assertThat(found.find()).isTrue();
    return found;
  }

  void signal(String name) throws IOException, InterruptedException {
    run(outFile.getParent(), "sh", "-c", "kill -" + name + " " + process.pid()).succeeded();
  }

  static void deleteTree(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path each : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(each);
      }
    }
  }

  /** As {@code kill -9}. Children are left alone. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    kill();
  }
}
