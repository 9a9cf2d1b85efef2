package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetRows;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic history}. */
@Command(
    name = "history",
    description =
        "Show past findings, repairs and tests, for some nodes or the whole fleet. With --job, show"
            + " the faults that began on a job's nodes while it ran.")
public final class HistoryCommand extends ClientCommand implements Output.Tabular {
  private static final int USUAL_LIMIT = 50;
  private static final int LARGEST_PAGE = 1000;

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
      description = "How many of the latest entries. Default: 50, or with --since all.")
  @Nullable Integer limit;

  @Option(
      names = "--kind",
      paramLabel = "KINDS",
      description = "Only these types of entry or kinds of finding, as in quarantined,gpu-xid.")
  @Nullable String kinds;

  @Mixin RangeOptions range = new RangeOptions();

  @Override
  public Integer call() {
    if (node != null && job != null) {
      throw new BadInputException("Give a node or --job, not both.");
    }
    boolean one = node != null && Hostlist.isName(node);
    HistoryEntry.Page page = read(one);
    output.print(
        page,
        FleetRows.ofHistory(page.history()),
        terminal -> {
          if (page.history().isEmpty()) {
            terminal.line(
                job == null
                    ? "The history has no "
                        + (kinds == null && range.query().isEmpty() ? "" : "such ")
                        + "entries."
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

  private HistoryEntry.Page read(boolean ofOneNode) {
    int wanted = requireNonNullElse(limit, range.since == null ? USUAL_LIMIT : Integer.MAX_VALUE);
    if (wanted < 1) {
      throw new BadInputException("--limit must be at least 1.");
    }
    String query =
        ApiClient.parameter("nodes", ofOneNode ? null : node)
            + ApiClient.parameter("job", job)
            + ApiClient.parameter("kind", kinds)
            + range.query();
    var entries = new ArrayList<HistoryEntry>();
    Long next = null;
    do {
      HistoryEntry.Page page =
          api.get(
              (ofOneNode ? "nodes/" + node + "/" : "")
                  + "history?limit="
                  + Math.min(LARGEST_PAGE, wanted - entries.size())
                  + query
                  + ApiClient.parameter("before", next),
              HistoryEntry.Page.class);
      entries.addAll(page.history());
      next = page.next();
    } while (next != null && entries.size() < wanted);
    return new HistoryEntry.Page(entries, next);
  }
}
