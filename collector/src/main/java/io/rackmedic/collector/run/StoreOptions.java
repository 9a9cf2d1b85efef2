package io.rackmedic.collector.run;

import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options by which a command finds the collector's store. They are read through Settings. */
final class StoreOptions {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The collector's data folder. Default: /var/lib/rackmedic/collector")
  @Nullable String data;

  @Option(
      names = "--database",
      paramLabel = "URL",
      description =
          "PostgreSQL, as in postgresql://rackmedic@db1/rackmedic. Default: SQLite in the data"
              + " folder.")
  @Nullable String database;

  @Option(
      names = "--database-password-file",
      paramLabel = "FILE",
      description = "Holds its password.")
  @Nullable String databasePasswordFile;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings. Default: /etc/rackmedic/collector.yaml")
  @Nullable String config;

  static Settings settings(CommandSpec command) {
    return Settings.of(command, CollectorSettings.ALL, Path.of("/etc/rackmedic/collector.yaml"));
  }
}
