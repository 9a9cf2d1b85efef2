package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.core.wire.Feature;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes in what an agent says, and writes each change to the history once. */
final class Bookkeeping {
  private static final int MOST_JOBS = 128;

  private Bookkeeping() {}

  static void hear(Draft node, AgentMessage message) {
    if (message instanceof AgentMessage.Hello hello) {
      greet(node, hello);
      return;
    }
    Session session = node.session;
    if (session == null) {
      return;
    }
    switch (message) {
      case AgentMessage.Report(long uptime, NodeReport report) -> {
        node.session = session.reported(report, uptime);
        node.heard();
        takeReport(node, report);
        if (session.report() == null) {
          Repairs.afterReconnect(node, report);
          Absence.back(node);
        }
      }
      case AgentMessage.Heartbeat(long uptime) -> {
        node.session = session.beat(uptime);
        node.heard();
        Absence.stayed(node);
      }
      case AgentMessage.Numbered(long sequence, Instant at, Event event) -> {
        node.doubtReport();
        if (sequence > node.sequence) {
          node.sequence = sequence;
          // A node's clock can be anything, so it dates only what is replayed, and never in the
          // future or before 1970.
          takeEvent(
              node,
              event,
              session.report() != null || at.isAfter(node.now()) || at.isBefore(Instant.EPOCH)
                  ? node.now()
                  : at);
        }
        node.send(new CollectorMessage.Ack(sequence));
      }
      case AgentMessage.CapturePart part -> {
        if (node.repair != null
            && node.repair.id().equals(part.commandId())
            && node.repair.action() instanceof Action.SaveCapture) {
          node.effects.add(new Effect.Keep(node.repair.orderedAt(), part));
        }
      }
      case AgentMessage.Hello _,
          AgentMessage.Readings _,
          AgentMessage.Superseded _,
          AgentMessage.Unknown _ -> {}
    }
  }

  private static void greet(Draft node, AgentMessage.Hello hello) {
    if (!node.bootId.isEmpty() && !node.bootId.equals(hello.bootId())) {
      Absence.rebooted(node);
    }
    node.sequence = hello.spoolId().equals(node.spoolId) ? node.sequence : 0;
    node.spoolId = hello.spoolId();
    node.bootId = hello.bootId();
    node.agentVersion = hello.agentVersion();
    node.simulated = hello.simulated();
    node.errand = null;
    // An agent that only observes has said that nothing is to be done about its node. One that can
    // neither test nor disrupt may be too old to confirm a drain.
    node.mayBeDrained =
        Stream.of(ActionType.values())
            .anyMatch(type ->
                (type.isDisruptive() || type.isTest()) && hello.actions().contains(type.word()));
    node.session =
        new Session(hello.actions(), hello.has(Feature.FAULT_STATUS), null, false, 0, null);
    node.lastHeard = node.now();
    node.send(
        new CollectorMessage.Welcome(
            node.around.epoch(), node.around.heartbeat().toMillis(), node.guidance()));
  }

  private static void takeReport(Draft node, NodeReport report) {
    // Events have usually told of these changes already. A diskless node forgets to.
    apply(
        node,
        FindingChanges.between(
            node.findings,
            report.findings().stream().map(finding -> withStatus(node, finding)).toList(),
            report.blindSpots()),
        node.now());
    node.blindSpots = report.blindSpots();
    node.limitations = report.limitations();
    // The census tells by the reference whether it has changed.
    if (!report.inventory().equals(node.inventory) || node.parts.isEmpty()) {
      node.inventory =
          report.inventory().equals(node.inventory) ? node.inventory : report.inventory();
      Parts.takeStock(node);
    }
    Holds.heedLocalHold(node, report.localHold());
    node.baseline = node.baseline.merge(report.baseline());
  }

  private static void takeEvent(Draft node, Event event, Instant at) {
    switch (event) {
      case Event.Raised(Finding finding) ->
          apply(
              node,
              FindingChanges.between(
                  node.findings,
                  Stream.concat(node.findings.stream(), Stream.of(withStatus(node, finding)))
                      .toList(),
                  List.of()),
              at);
      case Event.Cleared(Finding finding) ->
          apply(
              node,
              FindingChanges.between(
                  node.findings,
                  node.findings.stream().filter(open -> !open.key().equals(finding.key())).toList(),
                  List.of()),
              at);
      case Event.Result(String id, ActionResult result) -> Repairs.takeResult(node, id, result);
      case Event.Gap(long lost) ->
          node.remember(
              HistoryEntry.note(
                  node.name,
                  at,
                  HistoryEntry.Type.EVENTS_LOST,
                  "the agent's spool lost " + Texts.count(lost, "event")));
      case Event.Flapped(String port, int times) -> Scores.flap(node, port, times, at);
      case Event.Leaving() -> Absence.leave(node, at);
      case Event.Unknown _ -> {}
    }
  }

  private static Finding withStatus(Draft node, Finding reported) {
    return node.hasOlderAgent() ? OlderAgents.withStatus(reported, node.findings) : reported;
  }

  private static void apply(Draft node, FindingChanges changes, Instant at) {
    node.findings = changes.open();
    tell(node, changes, at);
    SharedCauses.followFaults(node);
  }

  /** No report could clear these while their check cannot see. */
  static void dropUnconfirmed(Draft node, List<Finding> accepted) {
    apply(
        node,
        FindingChanges.between(
            node.findings,
            node.findings.stream()
                .filter(finding ->
                    finding.status() != FaultStatus.UNCONFIRMED || !finding.isAmong(accepted))
                .toList(),
            List.of()),
        node.now());
  }

  /** Replaces what the collector itself has found. */
  static void judge(Draft node, CollectorFindings next) {
    tell(
        node,
        FindingChanges.between(node.judged.findings(), next.findings(), List.of()),
        node.now());
    node.judged = next;
    SharedCauses.followFaults(node);
  }

  /** Replaces what one of the collector's own checks has found. */
  static void judge(Draft node, String check, List<Finding> found) {
    judge(node, node.judged.after(new Input.Judged(Set.of(check), found, List.of())));
  }

  private static void tell(Draft node, FindingChanges changes, Instant at) {
    if (changes.cleared().isEmpty() && changes.raised().isEmpty()) {
      return;
    }
    // A change of severity is new evidence, so a rejection ends with it.
    Set<Finding.Key> raised =
        changes.raised().stream().map(Finding::key).collect(Collectors.toSet());
    node.faults = node.faults.changing(raised::contains, fault -> fault.withDeclined(false));
    // The scheduler's word is of now, and says nothing of a replayed event's time.
    List<String> jobs =
        node.standing().filter(_ -> at.equals(node.now())).stream()
            .flatMap(standing -> standing.jobs().stream())
            .map(Job::id)
            .limit(MOST_JOBS)
            .toList();
    changes
        .cleared()
        .forEach(finding ->
            node.remember(
                HistoryEntry.note(node.name, at, HistoryEntry.Type.FINDING_CLEARED, finding.title())
                    .about(finding)));
    changes
        .raised()
        .forEach(finding ->
            node.remember(
                HistoryEntry.note(
                        node.name,
                        at,
                        HistoryEntry.Type.FINDING_RAISED,
                        finding.title()
                            + " ("
                            + (finding.status().isOpen()
                                ? finding.severity().word()
                                : "info, " + finding.status().word())
                            + "): "
                            + finding.evidence())
                    .about(finding)
                    .during(finding.isOpenFault() || finding.code() != null ? jobs : List.of())));
  }
}
