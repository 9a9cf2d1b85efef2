package io.rackmedic.cli.client;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.Hostlist;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic history}. */
@Command(
    name = "history",
    description = "Show a node's findings and repairs, with their commands and output.")
public final class HistoryCommand extends ClientCommand {
  @Parameters(paramLabel = "NODE")
  String node;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many of the latest entries. Default: 50.")
  int limit = 50;

  @Override
  public Integer call() {
    HistoryEntry.Page page =
        api.get(
            "nodes/" + Hostlist.requireName(node) + "/history?limit=" + limit,
            HistoryEntry.Page.class);
    return show(page, text -> text.history(page.history()));
  }
}
