package io.rackmedic.agent.host;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Finds the programs that repairs have started. A program outlives an agent that is killed and a
 * lock does not, so each is marked from its first instant: its standard input is this empty file.
 */
record RunningChildren(Path marker) {
  File standardInput() throws IOException {
    return (Files.exists(marker) ? marker : Files.createFile(marker)).toFile();
  }

  boolean anyAlive() throws IOException {
    try (Stream<Path> processes = Files.list(Path.of("/proc"))) {
      return processes
          .filter(process -> Character.isDigit(process.getFileName().toString().charAt(0)))
          .anyMatch(this::isMarked);
    }
  }

  private boolean isMarked(Path process) {
    try {
      // Only the link is read: following it could hang on someone's dead mount.
      return Files.readSymbolicLink(process.resolve("fd/0")).equals(marker);
    } catch (IOException e) {
      return false;
    }
  }
}
