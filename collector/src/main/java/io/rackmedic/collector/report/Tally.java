package io.rackmedic.collector.report;

import io.rackmedic.core.api.FleetReport;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds spans up to a report. They must come node by node, each node's in the order of time. */
public final class Tally implements Consumer<Span> {
  private static final int WORST = 10;
  private static final int MAX_CAUSES = 30;
  private static final int MAX_JOBS_LISTED = 50;
  private static final double HOUR = 3_600_000;
  private static final long DAY = 86_400_000;

  private static final List<String> DEFINITIONS =
      List.of(
          "A node is out of service while it has failed, is dead, or is kept from new jobs by"
              + " anyone. Power saving and tests on idle nodes do not count.",
          "Availability is the share of all node-hours that were in service. GPU-hours lost count"
              + " all of a node's GPUs, also while its last jobs still run.",
          "A node has one cause and one phase at a time, so faults that overlap count once.",
          "A failure lasts from the first fault that puts a node out of service until the node is"
              + " back, whatever else happens meanwhile. That is its time to repair. A failed"
              + " upgrade and a vendor's ticket count as faults.",
          "A failure has healed alone if nobody approved, ordered, accepted, held or drained"
              + " anything on the node during it.",
          "A job is hit if it was on a node while that had a fault of the severity 'failed'.");

  private static final class Sum {
    double gpuMillis;
    double nodeMillis;
    int failures;
  }

  private final long since;
  private final long until;
  private final Sum all = new Sum();
  private final Sum lost = new Sum();
  private final Map<String, Sum> byCause = new HashMap<>();
  private final Map<FleetReport.Phase, Sum> byPhase = new EnumMap<>(FleetReport.Phase.class);
  private final Map<String, Sum> byNode = new HashMap<>();
  private final Map<String, Sum> byPart = new HashMap<>();
  private final Map<Long, Map<FleetReport.Phase, Double>> byDay = new HashMap<>();
  private final Map<String, FleetReport.HitJob> jobs = new HashMap<>();
  private final List<Long> repairMillis = new ArrayList<>();
  private int nodes;
  private int healedAlone;
  private long first;
  private long countedUpTo;
  private @Nullable Span previous;

  public Tally(Instant since, Instant until) {
    this.since = since.toEpochMilli();
    this.until = until.toEpochMilli();
    this.first = this.until;
  }

  @Override
  public void accept(Span span) {
    Span before = previous != null && previous.node().equals(span.node()) ? previous : null;
    previous = span;
    if (before == null) {
      nodes++;
      countedUpTo = since;
    }
    long began = span.beganAt().toEpochMilli();
    // Spans overlap only if the clock was set back between two runs.
    long from = Math.max(began, countedUpTo);
    long to =
        Math.max(
            from, span.endedAt() == null ? until : Math.min(until, span.endedAt().toEpochMilli()));
    countedUpTo = to;
    first = Math.min(first, from);
    add(all, span, to - from, false);
    Span.Outage outage = span.outage();
    if (outage != null) {
      count(span, outage, from, to);
    } else if (before != null && span.beganAt().equals(before.endedAt()) && began >= since) {
      countRepair(before, began);
    }
  }

  private void count(Span span, Span.Outage outage, long from, long to) {
    boolean fails =
        span.beganAt().equals(outage.failedAt()) && span.beganAt().toEpochMilli() >= since;
    long millis = to - from;
    add(lost, span, millis, fails);
    add(byCause.computeIfAbsent(outage.cause(), _ -> new Sum()), span, millis, fails);
    add(byPhase.computeIfAbsent(outage.phase(), _ -> new Sum()), span, millis, false);
    if (outage.failedAt() != null) {
      add(byNode.computeIfAbsent(span.node(), _ -> new Sum()), span, millis, fails);
      outage
          .jobs()
          .forEach(job ->
              jobs.putIfAbsent(
                  job, new FleetReport.HitJob(job, span.node(), outage.cause(), span.beganAt())));
    }
    if (outage.part() != null) {
      add(byPart.computeIfAbsent(outage.part(), _ -> new Sum()), span, millis, fails);
    }
    for (long day = Math.floorDiv(from, DAY); day * DAY < to; day++) {
      double gpuMillis =
          (double) span.gpus()
              * (double) (Math.min(to, (day + 1) * DAY) - Math.max(from, day * DAY));
      byDay
          .computeIfAbsent(day, _ -> new EnumMap<>(FleetReport.Phase.class))
          .merge(outage.phase(), gpuMillis, Double::sum);
    }
  }

  private void countRepair(Span last, long backAt) {
    Span.Outage outage = last.outage();
    if (outage != null && outage.failedAt() != null) {
      repairMillis.add(Math.max(0, backAt - outage.failedAt().toEpochMilli()));
      healedAlone += outage.byPerson() ? 0 : 1;
    }
  }

  private static void add(Sum sum, Span span, long millis, boolean fails) {
    sum.nodeMillis += (double) millis;
    sum.gpuMillis += (double) millis * span.gpus();
    sum.failures += fails ? 1 : 0;
  }

  public FleetReport report() {
    Comparator<FleetReport.Loss> byTime =
        Comparator.comparingDouble(FleetReport.Loss::gpuHours)
            .thenComparingDouble(FleetReport.Loss::nodeHours);
    return new FleetReport(
        Instant.ofEpochMilli(first),
        Instant.ofEpochMilli(until),
        nodes,
        hours(all.nodeMillis),
        hours(all.gpuMillis),
        hours(lost.nodeMillis),
        hours(lost.gpuMillis),
        all.nodeMillis == 0 ? null : 1 - lost.nodeMillis / all.nodeMillis,
        failures(),
        worst(byCause, byTime, MAX_CAUSES),
        Stream.of(FleetReport.Phase.values())
            .map(phase -> loss(phase.word(), byPhase.getOrDefault(phase, new Sum())))
            .toList(),
        worst(byNode, byTime, WORST),
        worst(
            byPart,
            Comparator.comparingInt(FleetReport.Loss::failures).thenComparing(byTime),
            WORST),
        LongStream.rangeClosed(Math.floorDiv(first, DAY), Math.floorDiv(until - 1, DAY))
            .mapToObj(this::day)
            .toList(),
        jobs.size(),
        jobs.values().stream()
            .sorted(
                Comparator.comparing(FleetReport.HitJob::at)
                    .reversed()
                    .thenComparing(FleetReport.HitJob::job))
            .limit(MAX_JOBS_LISTED)
            .toList(),
        DEFINITIONS);
  }

  private FleetReport.Failures failures() {
    int began = lost.failures;
    List<Long> sorted = repairMillis.stream().sorted().toList();
    int ended = sorted.size();
    return new FleetReport.Failures(
        began,
        began == 0 ? null : hours((all.nodeMillis - lost.nodeMillis) / began),
        began == 0 ? null : hours((double) (until - first) / began),
        ended,
        healedAlone,
        ended == 0 ? null : hours((sorted.get((ended - 1) / 2) + sorted.get(ended / 2)) / 2.0),
        ended == 0 ? null : hours(sorted.stream().mapToDouble(Long::doubleValue).sum() / ended),
        ended == 0 ? null : hours(sorted.getLast().doubleValue()));
  }

  private FleetReport.Day day(long day) {
    Map<FleetReport.Phase, Double> phases = byDay.getOrDefault(day, Map.of());
    ToDoubleFunction<FleetReport.Phase> of = phase -> hours(phases.getOrDefault(phase, 0.0));
    return new FleetReport.Day(
        LocalDate.ofEpochDay(day).toString(),
        of.applyAsDouble(FleetReport.Phase.JOB),
        of.applyAsDouble(FleetReport.Phase.WORK),
        of.applyAsDouble(FleetReport.Phase.PERSON),
        of.applyAsDouble(FleetReport.Phase.PART));
  }

  private static List<FleetReport.Loss> worst(
      Map<String, Sum> sums, Comparator<FleetReport.Loss> order, int most) {
    return sums.entrySet().stream()
        .map(entry -> loss(entry.getKey(), entry.getValue()))
        .sorted(order.reversed().thenComparing(FleetReport.Loss::name))
        .limit(most)
        .toList();
  }

  private static FleetReport.Loss loss(String name, Sum sum) {
    return new FleetReport.Loss(name, hours(sum.gpuMillis), hours(sum.nodeMillis), sum.failures);
  }

  /** To a third of a second. */
  private static double hours(double millis) {
    return Math.rint(millis / HOUR * 10_000) / 10_000;
  }
}
