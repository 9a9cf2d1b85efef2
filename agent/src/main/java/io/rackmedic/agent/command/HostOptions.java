package io.rackmedic.agent.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a node and its agent's data are. The values are read through Settings. */
final class HostOptions {
  @Option(
      names = "--root",
      paramLabel = "DIR",
      description =
          "A host tree to use instead of this machine. Programs and libraries come from it too.")
  @Nullable String root;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The agent's data folder. Default: /var/lib/rackmedic/agent")
  @Nullable String data;
}
