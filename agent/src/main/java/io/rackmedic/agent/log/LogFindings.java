package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.util.ArrayList;
import java.util.List;

/** Turns facts into findings, the same way for a running node and a saved log. */
final class LogFindings {
  private static final String NO_ADVICE = "Nothing, unless the message is logged again.";

  private LogFindings() {}

  /** A fact with its rule. */
  record Classified(LogFact fact, LogRule rule) {
    /** Whether it is a fault or has been one, as opposed to mere information. */
    boolean isFault() {
      return rule.severity().isFault() && fact.tripped();
    }

    Finding.Key key() {
      return new Finding.Key(rule.kind().word(), fact.device(), fact.code());
    }

    Finding finding(Judgement judgement, String check) {
      String evidence =
          (rule.means().isEmpty() ? "" : rule.means() + ": ")
              + fact.message()
              + (fact.count() > 1 ? " (" + fact.count() + " times)" : "");
      if (!rule.severity().isFault()) {
        return finding(Severity.INFO, evidence, rule.advice(), check);
      }
      if (!fact.tripped()) {
        String why =
            judgement.status().isOpen()
                ? "it counts as a fault when it is logged "
                    + rule.count()
                    + " times in "
                    + Durations.format(rule.window())
                : judgement.reason();
        return finding(Severity.INFO, evidence + " (" + why + ")", NO_ADVICE, check);
      }
      return judgement.status().isOpen()
          ? finding(rule.severity(), evidence, rule.advice(), check)
              .needing(rule.needs())
              .withStatus(judgement.status())
          : finding(rule.severity(), evidence, NO_ADVICE, check)
              .withStatus(judgement.status(), judgement.reason());
    }

    private Finding finding(Severity severity, String evidence, String advice, String check) {
      return new Finding(
          rule.kind().word(), severity, fact.device(), fact.code(), evidence, advice, check);
    }
  }

  /** Leaves out what another message explains, and what is said again with a device's address. */
  static List<Classified> judge(List<LogFact> facts, LogCatalogue catalogue) {
    var judged = new ArrayList<Classified>();
    for (LogFact fact : facts) {
      catalogue
          .rule(fact.rule(), fact.code())
          .filter(rule -> facts.stream().noneMatch(other -> supersedes(other, fact, rule)))
          .ifPresent(rule -> judged.add(new Classified(fact, rule)));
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
