package io.rackmedic.cli.client;

import io.rackmedic.core.api.NodeView;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic status}. */
@Command(name = "status", description = "Show the fleet, worst first, or one node in full.")
public final class StatusCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "A node, or a hostlist such as gpu[01-16].")
  @Nullable String nodes;

  @Override
  public Integer call() {
    NodeView.Page page =
        api.get(
            nodes == null ? "nodes" : "nodes?nodes=" + ApiClient.encode(nodes),
            NodeView.Page.class);
    return show(
        page,
        text -> {
          if (nodes != null && page.nodes().size() == 1) {
            text.node(page.nodes().getFirst());
          } else {
            text.fleet(page.nodes());
          }
        });
  }
}
