package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.core.api.Released;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Says which holds {@code rackmedic release} is to end at the collector, and ends them. */
public final class ReleaseOptions {
  @Option(
      names = "--hold",
      paramLabel = "ID",
      description =
          "End this hold, whoever set it. 'rackmedic status NODE' shows the ids. Default: your own"
              + " latest hold.")
  @Nullable String hold;

  @Option(names = "--all", description = "End everyone's holds, except those set with --here.")
  boolean all;

  @Mixin StateIdOption state = new StateIdOption();

  public boolean areGiven() {
    return hold != null || all || state.id != null;
  }

  public int release(ApiClient api, Output output, String nodes) {
    var request = new Requests.Release(nodes, hold, all ? true : null, state.id);
    Released answer = api.call("POST", "releases", request, Released.class);
    output.print(answer, terminal -> new FleetText(terminal, Clock.SYSTEM.now()).released(answer));
    return 0;
  }
}
