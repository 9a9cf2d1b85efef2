package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Finding;
import java.util.List;

/** One host's part of a saved log. */
final class HostLog {
  private final LogCatalogue catalogue;
  private final LogMatcher matcher;
  private final LogAggregator aggregator;
  private final LoggedBus bus = new LoggedBus();
  private boolean matchedAny;

  HostLog(LogCatalogue catalogue) {
    this.catalogue = catalogue;
    this.aggregator = LogAggregator.ofSavedLog(catalogue);
    this.matcher = new LogMatcher(catalogue, this::count);
  }

  void take(SavedLine line) {
    bus.take(line.message());
    matcher.take(new LogLine(line.message(), 0, line::millis));
  }

  private void count(LogMatch hit, LogLine line) {
    matchedAny = true;
    bus.take(hit);
    aggregator.take(hit, line);
  }

  /** Whether it has a message that only a kernel writes. */
  boolean isRecognised() {
    return matchedAny || matcher.isUnfinished();
  }

  /** Ends the log, and judges it. */
  List<Finding> findings() {
    matcher.flush();
    return LogFindings.judge(aggregator.facts(), catalogue, bus.devices()).stream()
        .map(judged -> judged.finding(judgementOf(judged), KernelLogCheck.NAME))
        .toList();
  }

  private static Judgement judgementOf(LogFindings.Classified judged) {
    return judged.fact().mended() == LogFact.Mended.RECOVERED && judged.rule().selfHealing()
        ? Judgement.over("the log shows a recovery after it")
        : Judgement.ACTIVE;
  }
}
