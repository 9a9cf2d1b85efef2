package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetRows;
import io.rackmedic.cli.output.Output;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.text.BadInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic repairs}. */
@Command(name = "repairs", description = "List the fleet's latest repairs.")
public final class RepairsCommand extends ClientCommand implements Output.Tabular {
  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "List only the repairs of these nodes, such as gpu[01-16].")
  @Nullable String nodes;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many repairs to list. Default: 50.")
  int limit = 50;

  @Option(
      names = "--success",
      description = "Show each action's success rate over the last 30 days instead.")
  boolean success;

  @Override
  public Integer call() {
    if (success && nodes != null) {
      throw new BadInputException("--success covers the whole fleet. Leave out NODES.");
    }
    if (success) {
      SuccessRate.Page rates = api.get("success-rates", SuccessRate.Page.class);
      return show(
          rates, FleetRows.ofRates(rates.actions()), text -> text.successRates(rates.actions()));
    }
    Repair.Page page =
        api.get(
            "repairs?limit=" + limit + (nodes == null ? "" : "&nodes=" + ApiClient.encode(nodes)),
            Repair.Page.class);
    return show(page, FleetRows.ofRepairs(page.repairs()), text -> text.repairs(page.repairs()));
  }
}
