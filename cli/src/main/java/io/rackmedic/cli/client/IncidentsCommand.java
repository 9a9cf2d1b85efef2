package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.text.Hostlist;
import picocli.CommandLine.Command;

/** {@code rackmedic incidents}. */
@Command(
    name = "incidents",
    description = "List the open incidents: faults that many nodes share, such as a dead switch.")
public final class IncidentsCommand extends ClientCommand {
  @Override
  public Integer call() {
    Incident.Page page = api.get("incidents", Incident.Page.class);
    output.print(
        page,
        terminal -> {
          if (page.incidents().isEmpty()) {
            terminal.line("No incident is open.");
          } else {
            terminal.table(
                "INCIDENT OPENED SYMPTOM SHARED NODES",
                page.incidents().stream()
                    .map(open ->
                        Span.row(
                            open.incident().id(),
                            FleetText.time(open.incident().openedAt()),
                            open.incident().symptom(),
                            open.incident().shared(),
                            Hostlist.compress(open.nodes())))
                    .toList());
          }
        });
    return 0;
  }
}
