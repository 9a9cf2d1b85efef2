package io.rackmedic.agent.command;

import io.rackmedic.cli.client.ApiClient;
import picocli.CommandLine.Mixin;

/**
 * The options of a command that acts on this node, or through the collector on nodes that it is
 * given.
 */
final class TargetOptions {
  @Mixin ApiClient api = new ApiClient();
  @Mixin HostOptions host = new HostOptions();
}
