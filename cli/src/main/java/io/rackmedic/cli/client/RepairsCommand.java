package io.rackmedic.cli.client;

import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SuccessRate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code rackmedic repairs}. */
@Command(name = "repairs", description = "List the fleet's latest repairs.")
public final class RepairsCommand extends ClientCommand {
  @Option(names = "--limit", paramLabel = "N", description = "How many. Default: 50.")
  int limit = 50;

  @Option(
      names = "--success",
      description = "Show each action's success rate over the last 30 days instead.")
  boolean success;

  @Override
  public Integer call() {
    if (success) {
      SuccessRate.Page rates = api.get("success-rates", SuccessRate.Page.class);
      return show(rates, text -> text.successRates(rates.actions()));
    }
    Repair.Page page = api.get("repairs?limit=" + limit, Repair.Page.class);
    return show(page, text -> text.repairs(page.repairs()));
  }
}
