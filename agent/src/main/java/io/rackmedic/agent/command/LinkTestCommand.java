package io.rackmedic.agent.command;

import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.client.TestFollower;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.TestRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The tests that take two ports, and so a collector to bring them together. */
abstract class LinkTestCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      split = ",",
      description =
          "Test only these ports, such as mlx5_0 or mlx5_0/1. Default: every port that is or should"
              + " be active.")
  List<String> ports = new ArrayList<>();

  @Option(
      names = "--soak",
      paramLabel = "DURATION",
      description =
          "Keep traffic on each cable this long, as in 10m, and fail it if its error counters"
              + " rise.")
  @Nullable String soak;

  final int run(TestRequest.Kind kind, String nodes, @Nullable String partner) {
    return new TestFollower(api, spec.commandLine().getErr())
        .run(new TestRequest(kind, nodes, partner, ports, soak, null, null, null), output);
  }

  @Command(name = "link", description = "Run perftest and ibping on an idle node's ports.")
  static final class OfNode extends LinkTestCommand {
    @Parameters(
        index = "0",
        paramLabel = "NODES",
        description = "A node, or a hostlist such as gpu[01-16].")
    String node;

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "PARTNER",
        description =
            "The node at the other end. Default: another port of the same node, or else a healthy,"
                + " idle node.")
    @Nullable String partner;

    @Override
    public Integer call() {
      return run(TestRequest.Kind.LINK, node, partner);
    }
  }

  @Command(
      name = "fabric",
      description =
          "Test many idle nodes against each other in parallel pairs, and name the slow ports.")
  static final class OfFabric extends LinkTestCommand {
    @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
    String nodes;

    @Override
    public Integer call() {
      return run(TestRequest.Kind.FABRIC, nodes, null);
    }
  }
}
