package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.cli.spi.Subcommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;

/** The scripts that start the JVM. */
class LauncherIT {
  @TempDir Path folder;

  @Test
  void javaOptionsMaySpanLinesAndAreNoPatterns() throws Exception {
    var environment =
        Map.of("RACKMEDIC_JAVA_OPTIONS", "-XshowSettings:properties -Dfirst=*\n-Dsecond=2\n");
    Files.createFile(folder.resolve("-Dfirst=file"));

    Program run =
        Program.start(
                folder,
                environment,
                "sh",
                "-c",
                "cd \"$0\" && exec \"$1\" --version",
                folder,
                Program.RACKMEDIC)
            .finish(Duration.ofSeconds(60));

    assertThat(run.succeeded().err()).contains("first = *", "second = 2");
  }

  @Test
  void theAgentsPackageSaysWhereEachCommandThatItLacksIs() throws Exception {
    Path launcher = Files.createDirectory(folder.resolve("bin")).resolve("rackmedic");
    Files.copy(Program.CHECKOUT.resolve("deploy/package/rackmedic"), launcher);
    Files.copy(
        Program.CHECKOUT.resolve("bin/launch.sh"),
        Files.createDirectory(folder.resolve("lib")).resolve("launch.sh"));
    List<String> lacking =
        ServiceLoader.load(Subcommand.class).stream()
            .map(ServiceLoader.Provider::type)
            .filter(type -> !type.getName().matches("io\\.rackmedic\\.(agent|cli)\\..*"))
            .map(type -> type.getAnnotation(Command.class).name())
            .toList();

    assertThat(lacking).contains("collector");
    for (String command : lacking) {
      assertThat(Program.run(folder, "bash", launcher, command).err())
          .contains("'" + command + "' comes with the package rackmedic-collector");
    }
  }
}
