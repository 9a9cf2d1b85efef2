package io.rackmedic.app;

import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Skips a test whose program or privilege is missing, and lists it for bin/test to name. */
final class Prerequisites {
  private Prerequisites() {}

  static void root() {
    require(DataFolder.runsAsRoot(), "it needs root, to make device nodes");
  }

  static void programs(String... names) {
    for (String name : names) {
      require(find(name).isPresent(), name + " is not installed");
    }
  }

  static Optional<Path> find(String program) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin:/sbin").split(":", -1))
        .map(folder -> Path.of(folder).resolve(program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  static void file(Path file) {
    require(Files.exists(file), file.getFileName() + " is not installed");
  }

  private static void require(boolean present, String reason) {
    if (!present) {
      var test =
          StackWalker.getInstance()
              .walk(frames -> frames.filter(frame -> frame.getClassName().endsWith("IT")).toList())
              .getLast();
      try {
        Files.writeString(
            Path.of("target/skipped.txt"),
            test.getClassName().replaceAll(".*\\.", "")
                + "."
                + test.getMethodName()
                + ": "
                + reason
                + "\n",
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Assumptions.abort(reason);
    }
  }
}
