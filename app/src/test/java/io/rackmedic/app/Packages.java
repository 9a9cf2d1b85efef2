package io.rackmedic.app;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** The packages, built once for all tests. */
final class Packages {
  static final Path FOLDER = Path.of("target/dist").toAbsolutePath();
  private static boolean built;

  private Packages() {}

  static Path find(String role, String ending) throws Exception {
    if (!built) {
      Prerequisites.programs("dpkg-deb", "rpmbuild");
      Program.start(
              Files.createDirectories(FOLDER),
              Map.of(),
              Program.CHECKOUT.resolve("bin/package"),
              FOLDER)
          .finish(Duration.ofMinutes(10))
          .succeeded();
      built = true;
    }
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .filter(file ->
              file.getFileName().toString().startsWith("rackmedic-" + role)
                  && file.toString().endsWith(ending))
          .findFirst()
          .orElseThrow();
    }
  }
}
