package io.rackmedic.cli.client;

import io.rackmedic.core.api.Accepted;
import io.rackmedic.core.api.Requests;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code rackmedic accept}. */
@Command(
    name = "accept",
    description =
        "Clear faults that are intended or already fixed, such as a GPU that was removed on"
            + " purpose. With no FAULT, accept the nodes' present hardware as normal.")
public final class AcceptCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Parameters(
      index = "1..*",
      paramLabel = "FAULT",
      description = "A kind such as gpu-xid, or a device such as mlx5_3/1 or 0000:3b:00.0.")
  List<String> faults = List.of();

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() {
    Accepted answer =
        api.call(
            "POST",
            "acceptances",
            new Requests.Acceptance(nodes, faults, state.id),
            Accepted.class);
    return show(answer, text -> text.accepted(answer));
  }
}
