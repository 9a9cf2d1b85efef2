package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.core.wire.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Marks every process of a test by a variable, which it hands down whatever becomes of its parent
 * and its process group.
 *
 * @param prefix what the marks of one host have in common
 */
record TestProcessMarker(String prefix) {
  private static final String VARIABLE = "STARTED_BY_RACKMEDIC";
  private static final AtomicLong RUNS = new AtomicLong();

  static TestProcessMarker of(RootedPaths paths) {
    return new TestProcessMarker(Secrets.hash(paths.root().toString()).substring(0, 12) + "-");
  }

  /** Returns what ends all that is started in this environment. */
  Runnable mark(Map<String, String> environment) {
    String mark = ownPrefix() + RUNS.incrementAndGet();
    environment.put(VARIABLE, mark);
    return () -> end(mark::equals);
  }

  private String ownPrefix() {
    return prefix + ProcessHandle.current().pid() + "-";
  }

  boolean isOwn(String pid) {
    return read(pid).filter(mark -> mark.startsWith(ownPrefix())).isPresent();
  }

  /** Ends the tests of an agent or a command that has died. */
  void endOrphans() {
    end(mark ->
        mark.matches(prefix + "\\d{1,9}-\\d+")
            && ProcessHandle.of(Long.parseLong(mark.split("-", -1)[1])).isEmpty());
  }

  private static void end(Predicate<String> marks) {
    ProcessHandle.allProcesses()
        .filter(process -> read(Long.toString(process.pid())).filter(marks).isPresent())
        .forEach(ProcessHandle::destroyForcibly);
  }

  private static Optional<String> read(String pid) {
    try {
      // A process that is stuck in a driver may hold the lock that reading its memory needs.
      if (ProcessStat.read(pid).isUninterruptible()) {
        return Optional.empty();
      }
      return Stream.of(
              new String(Files.readAllBytes(Path.of("/proc", pid, "environ")), ISO_8859_1)
                  .split("\0", -1))
          .filter(entry -> entry.startsWith(VARIABLE + "="))
          .findFirst()
          .map(entry -> entry.substring(VARIABLE.length() + 1));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
