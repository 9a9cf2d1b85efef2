package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.output.Terminal.Tone;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells a report. */
public record ReportText(Terminal terminal) {
  private static final int MARGIN = 16;
  private static final int JOBS_SHOWN = 10;

  public void report(FleetReport report) {
    if (report.availability() == null) {
      terminal.line(
          "Nothing was recorded in that time. The record begins when a node joins, or with the"
              + " upgrade that brought reports.");
      return;
    }
    terminal.line(
        new Span(
            "%s, from %s to %s"
                .formatted(
                    Texts.count(report.nodes(), "node"),
                    FleetText.time(report.since()),
                    FleetText.time(report.until())),
            Tone.STRONG));
    field(
        "Availability",
        // Rounded down, so that a fleet that has lost time never shows 100%.
        String.format(
            Locale.ROOT,
            "%.2f%%; %s of %s GPU-hours were lost",
            Math.floor(report.availability() * 10_000) / 100,
            number(report.lostGpuHours()),
            number(report.gpuHours())));
    failures(report.failures());
    field("Jobs hit", report.jobsHit() + latest(report.latestJobs()));
    losses("CAUSE", report.causes());
    if (report.lostNodeHours() > 0) {
      terminal.line("");
      terminal.table(
          "PHASE GPU-HOURS NODE-HOURS",
          report.phases().stream()
              .map(phase ->
                  Span.row(
                      phaseName(phase.name()), number(phase.gpuHours()), number(phase.nodeHours())))
              .toList());
    }
    losses("WORST-NODES", report.worstNodes());
    losses("WORST-PARTS", report.worstParts());
    terminal.line("");
    report
        .definitions()
        .forEach(definition -> terminal.paragraph(new Span("-", Tone.FAINT), 2, definition));
  }

  private void failures(FleetReport.Failures failures) {
    field(
        "Failures",
        failures.began() == 0
            ? "none began"
            : "%d began: one every %s in the fleet, and every %s on a node"
                .formatted(
                    failures.began(),
                    duration(failures.fleetHoursBetween()),
                    duration(failures.nodeHoursBetween())));
    if (failures.ended() > 0) {
      field(
          "Time to repair",
          "median %s, mean %s, longest %s"
              .formatted(
                  duration(failures.medianHoursToRepair()),
                  duration(failures.meanHoursToRepair()),
                  duration(failures.longestHoursToRepair())));
      field("Healed alone", failures.healedAlone() + " of the " + failures.ended() + " that ended");
    }
  }

  private static String latest(List<FleetReport.HitJob> jobs) {
    return jobs.isEmpty()
        ? ""
        : jobs.stream()
            .limit(JOBS_SHOWN)
            .map(job -> job.job() + " on " + job.node())
            .collect(joining(", ", "; the latest: ", ""));
  }

  private static String phaseName(String word) {
    return word.equals(FleetReport.Phase.WORK.word())
        ? "being repaired, upgraded or tested"
        : "waiting for a " + word;
  }

  private void losses(String heading, List<FleetReport.Loss> losses) {
    if (!losses.isEmpty()) {
      terminal.line("");
      terminal.table(
          heading + " GPU-HOURS NODE-HOURS FAILURES",
          losses.stream()
              .map(loss ->
                  Span.row(
                      loss.name(),
                      number(loss.gpuHours()),
                      number(loss.nodeHours()),
                      Integer.toString(loss.failures())))
              .toList());
    }
  }

  private static String number(double hours) {
    return String.format(Locale.ROOT, hours < 10 ? "%.2f" : "%,.0f", hours);
  }

  private static String duration(@Nullable Double hours) {
    return Durations.format(Duration.ofSeconds(Math.round(requireNonNullElse(hours, 0.0) * 3600)));
  }

  private void field(String label, String text) {
    terminal.paragraph(Span.plain(label), MARGIN, text);
  }
}
