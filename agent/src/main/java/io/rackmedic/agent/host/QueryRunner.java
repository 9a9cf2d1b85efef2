package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs queries. They recur all day, so they get no systemd scope, and the process table is searched
 * only after one that had to be killed.
 */
final class QueryRunner {
  private static final int MAX_OUTPUT_BYTES = 128 << 10;
  private static final int MAX_FILE_BYTES = 512 << 10;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> RUNNING.forEach(QueryRunner::kill), "end-queries"));
  }

  private final RootedPaths paths;
  private final Programs programs;

  /** By program. One that is stuck in a driver outlives its kill. */
  private final Map<String, List<ProcessHandle>> killed = new ConcurrentHashMap<>();

  QueryRunner(RootedPaths paths, Programs programs) {
    this.paths = paths;
    this.programs = programs;
  }

  Query.Answer run(Query query, BooleanSupplier cancelRequested) {
    if (killed.getOrDefault(query.program(), List.of()).stream().anyMatch(ChildProcess::holdsOn)) {
      return Query.Answer.none("an earlier run is stuck in the kernel");
    }
    killed.remove(query.program());
    try {
      if (query.file() == null) {
        return run(query, null, cancelRequested);
      }
      Path folder = Files.createDirectories(paths.resolve("/run"));
      Path file = Files.createTempFile(folder, "rackmedic-", ".query");
      try {
        return run(query, Files.writeString(file, query.file(), ISO_8859_1), cancelRequested);
      } finally {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      return Query.Answer.none(Texts.reason(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Query.Answer.none("the agent stopped waiting");
    }
  }

  private Query.Answer run(Query query, @Nullable Path file, BooleanSupplier cancelRequested)
      throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder(command(query, file))
            .directory(paths.root().toFile())
            .redirectInput(new File("/dev/null"));
    builder.environment().clear();
    builder.environment().putAll(Programs.BARE_ENVIRONMENT);
    Runnable sweep = TestProcessMarker.of(paths).mark(builder.environment());
    Process process = builder.start();
    RUNNING.add(process);
    try {
      var output = new OutputExcerpt(process.getInputStream(), MAX_OUTPUT_BYTES, 1);
      var errors = new OutputExcerpt(process.getErrorStream(), 200, 700);
      Optional<String> cut = waitOrSayWhyNot(process, query.deadline(), cancelRequested);
      return cut.isPresent()
          ? Query.Answer.none(cut.get())
          : new Query.Answer(process.exitValue(), output.text(), errors.text(), contents(file));
    } finally {
      if (process.isAlive()) {
        killed.put(query.program(), kill(process));
        sweep.run();
        process.waitFor(POLL_INTERVAL);
      }
      RUNNING.remove(process);
    }
  }

  private List<String> command(Query query, @Nullable Path file) throws IOException {
    var words = new ArrayList<>(programs.backupDeadline(query.deadline()));
    words.add(programs.require(query.program()));
    words.addAll(query.arguments());
    if (file != null) {
      words.add(file.toString());
    }
    return words;
  }

  private static Optional<String> waitOrSayWhyNot(
      Process process, Duration deadline, BooleanSupplier cancelRequested)
      throws InterruptedException {
    long startedAt = System.nanoTime();
    while (!process.waitFor(POLL_INTERVAL)) {
      if (cancelRequested.getAsBoolean()) {
        return Optional.of("stopped before it answered");
      }
      if (System.nanoTime() - startedAt > deadline.toNanos()) {
        return Optional.of("no answer within " + Durations.format(deadline));
      }
    }
    return Optional.empty();
  }

  private static List<ProcessHandle> kill(Process process) {
    List<ProcessHandle> all =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    return all;
  }

  private static String contents(@Nullable Path file) throws IOException {
    if (file == null) {
      return "";
    }
    try (var in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_FILE_BYTES), ISO_8859_1);
    }
  }
}
