package io.rackmedic.cli.client;

import io.rackmedic.core.api.Repair;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code rackmedic repairs}. */
@Command(name = "repairs", description = "List the fleet's latest repairs.")
public final class RepairsCommand extends ClientCommand {
  @Option(names = "--limit", paramLabel = "N", description = "How many. Default: 50.")
  int limit = 50;

  @Override
  public Integer call() {
    Repair.Page page = api.get("repairs?limit=" + limit, Repair.Page.class);
    return show(page, text -> text.repairs(page.repairs()));
  }
}
