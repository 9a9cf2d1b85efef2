package io.rackmedic.agent.log;

import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Durations;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns facts into findings, the same way for a running node and a saved log. */
final class LogFindings {
  private LogFindings() {}

  /** A fact with its rule. */
  record Judged(LogFact fact, LogRule rule) {
    /**
     * Raises the fact.
     *
     * @param excuse why it is no fault after all, if the caller knows a reason
     */
    void raise(Verdict verdict, @Nullable String excuse) {
      String why =
          excuse != null
              ? excuse
              : fact.tripped()
                  ? null
                  : "a fault only from " + rule.count() + " in " + Durations.format(rule.window());
      String evidence =
          (rule.means().isEmpty() ? "" : rule.means() + ": ")
              + fact.message()
              + (fact.count() > 1 ? " (" + fact.count() + " times)" : "");
      var finding =
          new Finding(
                  rule.kind().word(),
                  rule.severity(),
                  fact.device(),
                  fact.code(),
                  evidence,
                  why != null && rule.severity().isFault()
                      ? "Nothing, unless it comes again."
                      : rule.advice(),
                  verdict.check())
              .needing(rule.needs());
      verdict.raise(
          why != null && rule.severity().isFault()
              ? finding.withStatus(FaultStatus.OVER, why)
              : finding);
    }
  }

  /** Leaves out what another message explains, and what is said again with a device's address. */
  static List<Judged> judge(List<LogFact> facts, LogCatalogue catalogue) {
    var judged = new ArrayList<Judged>();
    for (LogFact fact : facts) {
      catalogue
          .rule(fact.rule(), fact.code())
          .filter(rule -> facts.stream().noneMatch(other -> supersedes(other, fact, rule)))
          .ifPresent(rule -> judged.add(new Judged(fact, rule)));
    }
    return judged;
  }

  private static boolean supersedes(LogFact other, LogFact fact, LogRule rule) {
    if (other.rule().equals(rule.unlessSeen())) {
      return !fact.hasAddress() || other.device().equals(fact.device());
    }
    // The driver's summary, such as "probe routine failed", of what it has said about a device.
    return !fact.hasAddress()
        && other.hasAddress()
        && other.mended() == fact.mended()
        && other.rule().equals(fact.rule());
  }
}
