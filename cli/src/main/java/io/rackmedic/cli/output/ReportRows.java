package io.rackmedic.cli.output;

import io.rackmedic.core.api.FleetReport;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report for a spreadsheet, one figure in each row, under the names that it has in JSON. */
public final class ReportRows {
  private ReportRows() {}

  public static Stream<List<String>> of(FleetReport report) {
    FleetReport.Failures failures = report.failures();
    return Stream.of(
            Stream.of(
                List.of("section", "name", "figure", "value"),
                row("fleet", "", "since", report.since()),
                row("fleet", "", "until", report.until()),
                row("fleet", "", "nodes", report.nodes()),
                row("fleet", "", "availability", report.availability()),
                row("fleet", "", "nodeHours", report.nodeHours()),
                row("fleet", "", "gpuHours", report.gpuHours()),
                row("fleet", "", "lostNodeHours", report.lostNodeHours()),
                row("fleet", "", "lostGpuHours", report.lostGpuHours()),
                row("fleet", "", "jobsHit", report.jobsHit()),
                row("failures", "", "began", failures.began()),
                row("failures", "", "nodeHoursBetween", failures.nodeHoursBetween()),
                row("failures", "", "fleetHoursBetween", failures.fleetHoursBetween()),
                row("failures", "", "ended", failures.ended()),
                row("failures", "", "healedAlone", failures.healedAlone()),
                row("failures", "", "medianHoursToRepair", failures.medianHoursToRepair()),
                row("failures", "", "meanHoursToRepair", failures.meanHoursToRepair()),
                row("failures", "", "longestHoursToRepair", failures.longestHoursToRepair())),
            losses("causes", report.causes()),
            losses("phases", report.phases()),
            losses("worstNodes", report.worstNodes()),
            losses("worstParts", report.worstParts()),
            report.days().stream()
                .flatMap(day ->
                    Stream.of(
                        row("days", day.day(), "job", day.job()),
                        row("days", day.day(), "work", day.work()),
                        row("days", day.day(), "person", day.person()),
                        row("days", day.day(), "part", day.part()))),
            report.latestJobs().stream()
                .map(job -> row("latestJobs", job.job(), "node", job.node())))
        .flatMap(rows -> rows);
  }

  private static Stream<List<String>> losses(String section, List<FleetReport.Loss> losses) {
    return losses.stream()
        .flatMap(loss ->
            Stream.of(
                row(section, loss.name(), "gpuHours", loss.gpuHours()),
                row(section, loss.name(), "nodeHours", loss.nodeHours()),
                row(section, loss.name(), "failures", loss.failures())));
  }

  private static List<String> row(
      String section, String name, String figure, @Nullable Object value) {
    String text =
        value instanceof Double number
            ? BigDecimal.valueOf(number).toPlainString()
            : Objects.toString(value, "");
    return List.of(section, name, figure, text);
  }
}
