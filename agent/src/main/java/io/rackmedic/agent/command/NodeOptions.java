package io.rackmedic.agent.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that works on this node alone. */
final class NodeOptions {
  @Mixin HostOptions host = new HostOptions();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings. Default: /etc/rackmedic/agent.yaml")
  @Nullable String config;
}
