package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Turns facts into findings, the same way for a running node and a saved log. */
final class LogFindings {
  private static final String NO_ADVICE = "Nothing, unless the message is logged again.";

  /** A symptom that goes on for longer than this after its cause is told of by itself. */
  private static final Duration SAME_EVENT = Duration.ofHours(1);

  private LogFindings() {}

  /**
   * A fact with its rule.
   *
   * @param device what its finding calls the device
   */
  record Classified(LogFact fact, LogRule rule, String device, Severity severity) {
    Classified onRunningNode() {
      return rule.live() == Severity.DEGRADED
          ? new Classified(fact, rule, device, Severity.DEGRADED)
          : this;
    }

    /** Whether it is a fault or has been one, as opposed to mere information. */
    boolean isFault() {
      return rule.severity().isFault() && fact.tripped();
    }

    Finding.Key key() {
      return new Finding.Key(rule.kind().word(), device, fact.code());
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
          ? finding(severity, evidence, rule.advice(), check)
              .needing(rule.needs())
              .withStatus(judgement.status())
          : finding(severity, evidence, NO_ADVICE, check)
              .withStatus(judgement.status(), judgement.reason());
    }

    private Finding finding(Severity shown, String evidence, String advice, String check) {
      return new Finding(rule.kind().word(), shown, device, fact.code(), evidence, advice, check);
    }
  }

  /** Leaves out what another message explains, and what is said again with a device's address. */
  static List<Classified> judge(List<LogFact> facts, LogCatalogue catalogue, Devices devices) {
    List<Classified> all =
        facts.stream().flatMap(fact -> classify(fact, catalogue, devices).stream()).toList();
    return all.stream()
        .filter(one -> facts.stream().noneMatch(other -> supersedes(other, one.fact(), one.rule())))
        .filter(one -> all.stream().noneMatch(other -> isSymptom(one, other)))
        .toList();
  }

  private static Optional<Classified> classify(
      LogFact fact, LogCatalogue catalogue, Devices devices) {
    LogPattern pattern = catalogue.pattern(fact.rule());
    Optional<String> device =
        pattern == null || pattern.on() == null
            ? Optional.of(fact.device())
            : devices.nameOf(pattern.on(), fact.device());
    List<LogPattern.Case> cases = pattern == null ? List.of() : pattern.cases();
    return cases.stream()
        .filter(
            each -> devices.is(each.when(), fact.device()) && fact.count() >= each.rule().count())
        .map(LogPattern.Case::rule)
        .findFirst()
        .or(() -> catalogue.rule(fact.rule(), fact.code()))
        .flatMap(rule -> device.map(name -> new Classified(fact, rule, name, rule.severity())));
  }

  private static boolean isSymptom(Classified one, Classified cause) {
    return one.rule().isSymptomOf(cause.fact().rule())
        && cause.isFault()
        && cause.severity() == Severity.FAILED
        && (!one.fact().hasAddress() || one.device().equals(cause.device()))
        && (one.fact().isMended() || !cause.fact().isMended())
        && Math.abs(one.fact().lastAtMillis() - cause.fact().lastAtMillis())
            < SAME_EVENT.toMillis();
  }

  private static boolean supersedes(LogFact other, LogFact fact, LogRule rule) {
    if (other.rule().equals(rule.unlessSeen())) {
      return !fact.hasAddress() || other.device().equals(fact.device());
    }
    // The driver's summary, such as "probe routine failed", of what it has said about a device.
    return !fact.hasAddress()
        && other.hasAddress()
        && other.mended() == fact.mended()
        && Objects.equals(other.code(), fact.code())
        && other.rule().equals(fact.rule());
  }
}
