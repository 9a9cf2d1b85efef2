package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetRows;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic history}. */
@Command(
    name = "history",
    description =
        "Show past findings, repairs and tests, for some nodes or the whole fleet. With --job, show"
            + " the faults that began on a job's nodes while it ran.")
public final class HistoryCommand extends ClientCommand implements Output.Tabular {
  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "A node, or a hostlist such as gpu[01-16].")
  @Nullable String node;

  @Option(
      names = "--job",
      paramLabel = "ID",
      description = "A Slurm job's id, or a pod as NAMESPACE/NAME.")
  @Nullable String job;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many of the latest entries. Default: 50.")
  int limit = 50;

  @Override
  public Integer call() {
    if (node != null && job != null) {
      throw new BadInputException("Give a node or --job, not both.");
    }
    boolean one = node != null && Hostlist.isName(node);
    HistoryEntry.Page page =
        api.get(
            (one ? "nodes/" + node + "/" : "")
                + "history?limit="
                + limit
                + (node == null || one ? "" : "&nodes=" + ApiClient.encode(node))
                + (job == null ? "" : "&job=" + ApiClient.encode(job)),
            HistoryEntry.Page.class);
    output.print(
        page,
        FleetRows.ofHistory(page.history()),
        terminal -> {
          if (page.history().isEmpty()) {
            terminal.line(
                job == null
                    ? "The history has no entries."
                    : "No fault began while a job "
                        + job
                        + " was known to run. 'rackmedic job "
                        + job
                        + "' also tells of older faults, and whether there was such a job.");
          }
          new FleetText(terminal, Clock.SYSTEM.now()).history(page.history(), !one);
        });
    return 0;
  }
}
