package io.rackmedic.benchmarks.trace;

import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A run's figures, as text. */
final class TraceReport {
  private static final String ROW = "%-58s %6s %6s %6s %7s %7s %9s %9s %6s%n";

  private TraceReport() {}

  static String of(TraceTally tally) {
    var text =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                ROW,
                "Label",
                "Faults",
                "Found",
                "Out",
                "Ticket",
                "Missed",
                "Out after",
                "Slowest",
                "Pages"));
    List<PlayedFault> named = tally.named();
    named.stream()
        .collect(
            Collectors.groupingBy(
                fault -> fault.traced.label().toString(), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .sorted(Comparator.comparingInt(label -> -label.getValue().size()))
        .forEach(label -> text.append(row(label.getKey(), label.getValue())));
    long covered = named.size() - count(named, PlayedFault.Outcome.MISSED);
    return text.append(row("All that name a cause", named))
        + String.format(
            Locale.ROOT,
            """

            Out of service or in a ticket:     %d of %d (%.1f%%)
            Faults that name no cause:         %d
            Sound nodes drained:               %d %s
            Borrowed for a link test:          %d
            Pages about one node, incidents:   %d, %d
            Quarantined as repeat offenders:   %d
            Most nodes out or waiting at once: %d, without those acknowledged
            Days on which the limit held:      %d of %d
            Faulty nodes that it kept in:      %d node-hours
            Still out or unwell at the end:    %d %s
            Internal errors:                   %d
            """,
            covered,
            named.size(),
            100.0 * covered / Math.max(1, named.size()),
            tally.faults.size() - named.size(),
            tally.soundNodesDrained.size(),
            String.join("; ", tally.soundNodesDrained),
            tally.partnersBorrowed,
            tally.pages,
            tally.incidents.size(),
            tally.repeatOffenders,
            tally.greatestDemand,
            tally.daysAtLimit.size(),
            tally.length.toDays() + 1,
            tally.waitedAtLimit.toHours(),
            tally.neverReturned.size(),
            String.join("; ", tally.neverReturned),
            tally.internalErrors);
  }

  private static String row(String label, List<PlayedFault> faults) {
    List<String> times =
        faults.stream()
            .flatMap(fault -> fault.timeUntilOut().stream())
            .sorted()
            .map(Durations::format)
            .toList();
    return String.format(
        Locale.ROOT,
        ROW,
        Texts.clip(Texts.printable(label), 58),
        faults.size(),
        faults.stream().filter(PlayedFault::wasFound).count(),
        count(faults, PlayedFault.Outcome.OUT_OF_SERVICE),
        count(faults, PlayedFault.Outcome.TICKET),
        count(faults, PlayedFault.Outcome.MISSED),
        times.isEmpty() ? "" : times.get(times.size() / 2),
        times.isEmpty() ? "" : times.getLast(),
        faults.stream().mapToInt(fault -> fault.pages).sum());
  }

  private static long count(List<PlayedFault> faults, PlayedFault.Outcome outcome) {
    return faults.stream().filter(fault -> fault.outcome() == outcome).count();
  }
}
