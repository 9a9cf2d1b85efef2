package io.rackmedic.cli.client;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Ties a command to the node as the operator last saw it. */
public final class StateIdOption {
  @Option(
      names = "--state-id",
      paramLabel = "ID",
      description =
          "Do nothing if the node's faults, treatment or holds have changed since 'rackmedic status"
              + " NODE' showed this id.")
  @Nullable String id;
}
