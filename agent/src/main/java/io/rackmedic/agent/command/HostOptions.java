package io.rackmedic.agent.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a node and its agent's data are. The values are read through Settings. */
final class HostOptions {
  @Option(
      names = "--root",
      paramLabel = "DIR",
      description =
          "Read /proc, /sys and /dev beneath DIR instead of this machine's. Programs and libraries"
              + " come from DIR too.")
  @Nullable String root;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The agent's data folder. Default: /var/lib/rackmedic/agent")
  @Nullable String data;
}
