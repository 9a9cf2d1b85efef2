package io.rackmedic.agent.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that looks at a node. Their values are read through Settings. */
final class NodeOptions {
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

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings. Default: /etc/rackmedic/agent.yaml")
  @Nullable String config;
}
