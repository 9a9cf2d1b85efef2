package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that asks a collector and prints its answer. */
abstract class ClientCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  final int show(Object answer, Consumer<FleetText> asText) {
    output.print(answer, terminal -> asText.accept(new FleetText(terminal, Clock.SYSTEM.now())));
    return 0;
  }

  final int show(Object answer, Stream<List<String>> rows, Consumer<FleetText> asText) {
    output.print(
        answer, rows, terminal -> asText.accept(new FleetText(terminal, Clock.SYSTEM.now())));
    return 0;
  }

  /** Standard error, without colours. */
  final Terminal standardError() {
    return new Terminal(spec.commandLine().getErr(), false);
  }

  /** Posts a change to some nodes, and shows them as they are afterwards. */
  final int change(String path, Object request) {
    NodeView.Page changed = api.call("POST", path, request, NodeView.Page.class);
    return show(changed, text -> text.fleet(changed.nodes()));
  }
}
