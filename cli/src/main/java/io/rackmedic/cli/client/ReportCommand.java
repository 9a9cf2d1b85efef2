package io.rackmedic.cli.client;

import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.ReportRows;
import io.rackmedic.cli.output.ReportText;
import io.rackmedic.core.api.FleetReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rackmedic report}. */
@Command(
    name = "report",
    description =
        "Report availability, the GPU-hours that were lost and why, and the worst nodes and parts,"
            + " by default for the last 30 days.")
public final class ReportCommand extends ClientCommand implements Output.Tabular {
  @Mixin RangeOptions range = new RangeOptions();

  @Override
  public Integer call() {
    FleetReport report = api.get("report?" + range.query(), FleetReport.class);
    output.print(
        report, ReportRows.of(report), terminal -> new ReportText(terminal).report(report));
    return 0;
  }
}
