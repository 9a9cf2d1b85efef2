package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.process.Subcommand;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.time.Clock;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;

/** A command that asks a collector and prints its answer. */
abstract class ClientCommand implements Subcommand {
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  final int show(Object answer, Consumer<FleetText> inWords) {
    output.print(answer, terminal -> inWords.accept(new FleetText(terminal, Clock.SYSTEM.now())));
    return 0;
  }

  /** Posts a change to some nodes, and shows them as they are afterwards. */
  final int change(String path, Object request) {
    NodeView.Page changed = api.call("POST", path, request, NodeView.Page.class);
    return show(changed, text -> text.fleet(changed.nodes()));
  }
}
