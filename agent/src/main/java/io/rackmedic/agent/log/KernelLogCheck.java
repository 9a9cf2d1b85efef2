package io.rackmedic.agent.log;

import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/**
 * Raises what the kernel log has said, until the node shows that it is over. What was concluded
 * earlier comes with the snapshot, as a {@link LogState}.
 */
public record KernelLogCheck(LogCatalogue catalogue) implements Check {
  public static final String NAME = "kernel-log";

  /** A blind spot hides all of a check's findings on a device, and must not hide a fresh fault. */
  private static final String NAME_BESIDE_A_FAULT = "kernel-log-earlier";

  private static final String NAME_OF_UNREAD = "kernel-log-unread";

  private static final Duration FORMER_FAULTS_SHOWN = Duration.ofDays(1);

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    LogReading log = snapshot.get(LogReading.class);
    if (log.problem() != null && hasHardware(snapshot)) {
      result.cannotTell(null, log.problem());
    }
    log.unread()
        .forEach((cause, line) ->
            result.cannotTell(
                new BlindSpot(NAME_OF_UNREAD, null, KernelLog.PATH + ": " + cause.describe(line))));
    var unconfirmed = new ArrayList<LogFindings.Classified>();
    for (LogFindings.Classified judged : classify(log)) {
      LogFactEvaluator judge = judgeOf(judged, snapshot);
      Judgement judgement = judge.judge();
      // What was once a fault stays in view for longer than what never was.
      boolean listed =
          judged.isFault()
              ? judgement.status().isOpen() || judge.age().compareTo(FORMER_FAULTS_SHOWN) < 0
              : !judged.fact().isMended() && judge.age().compareTo(judged.rule().lasts()) < 0;
      if (judged.isFault() && judgement.status() == FaultStatus.UNCONFIRMED) {
        unconfirmed.add(judged);
      } else if (listed) {
        result.raise(judged.finding(judgement, NAME));
      }
    }
    unconfirmed.forEach(judged -> doubt(judged, judgeOf(judged, snapshot), result));
  }

  private static void doubt(
      LogFindings.Classified judged, LogFactEvaluator judge, CheckResult result) {
    String device = judged.device();
    String check =
        result.findings().stream()
                .anyMatch(other -> other.isActiveFault() && other.device().equals(device))
            ? NAME_BESIDE_A_FAULT
            : NAME;
    Judgement judgement = judge.judge();
    result.cannotTell(
        new BlindSpot(
            check,
            device,
            "cannot tell whether "
                + judged.key().title()
                + " in the kernel log is still a fault: "
                + judgement.reason()));
    if (judge.was(FaultStatus.ACTIVE)) {
      result.raise(judged.finding(judgement, check));
    }
  }

  /** The log's facts, each with the last that could be concluded of it, for the agent to store. */
  public Optional<LogState> remember(Snapshot snapshot) {
    return snapshot
        .find(LogReading.class)
        .map(log ->
            new LogState(
                log.memory().sequence(), withJudgements(log, snapshot), log.memory().pstore()));
  }

  private List<LogFindings.Classified> classify(LogReading log) {
    return LogFindings.judge(log.memory().facts(), catalogue, log.devices()).stream()
        .map(LogFindings.Classified::onRunningNode)
        .toList();
  }

  private List<LogFact> withJudgements(LogReading log, Snapshot snapshot) {
    var judgedFacts = new HashMap<LogFact, LogFact>();
    for (LogFindings.Classified judged : classify(log)) {
      if (judged.isFault()) {
        LogFactEvaluator judge = judgeOf(judged, snapshot);
        Judgement now = judge.judge();
        judgedFacts.put(
            judged.fact(),
            judged.fact().judged(now.status() == FaultStatus.UNCONFIRMED ? judge.earlier() : now));
      }
    }
    return log.memory().facts().stream().map(fact -> judgedFacts.getOrDefault(fact, fact)).toList();
  }

  private static LogFactEvaluator judgeOf(LogFindings.Classified judged, Snapshot snapshot) {
    return new LogFactEvaluator(
        judged.fact(),
        judged.rule(),
        snapshot.find(LogState.class).flatMap(past -> past.judgementOf(judged.fact())).orElse(null),
        snapshot);
  }

  private static boolean hasHardware(Snapshot snapshot) {
    return snapshot.find(PciBus.class).filter(bus -> bus.devices().isEmpty()).isEmpty()
        || snapshot.find(RdmaPorts.class).filter(rdma -> rdma.ports().isEmpty()).isEmpty();
  }
}
