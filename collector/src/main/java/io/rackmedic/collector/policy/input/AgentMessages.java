package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.fault.Findings;
import io.rackmedic.collector.policy.fault.MovedParts;
import io.rackmedic.collector.policy.fault.Replacements;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.machine.DesiredStates;
import io.rackmedic.collector.policy.machine.RepairResults;
import io.rackmedic.collector.policy.machine.TreatmentEvents;
import io.rackmedic.collector.policy.node.Connection;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Session;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.core.wire.Feature;
import io.rackmedic.core.wire.OlderAgents;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Takes in what an agent says. */
final class AgentMessages {
  private AgentMessages() {}

  static void take(Transaction tx, AgentMessage message) {
    Session session = tx.node().connection().session();
    if (message instanceof AgentMessage.Hello hello) {
      takeHello(tx, hello);
    } else if (session != null) {
      switch (message) {
        case AgentMessage.Report(long uptime, NodeReport report) -> {
          heard(tx, session.reported(report, uptime));
          noticeOtherMachine(tx, report);
          takeReport(tx, report);
          if (session.report() == null) {
            afterFirstReport(tx, report);
          }
        }
        case AgentMessage.Heartbeat(long uptime) -> {
          heard(tx, session.beat(uptime));
          forgetStaleGoodbye(tx);
        }
        case AgentMessage.Numbered numbered -> takeNumbered(tx, numbered);
        case AgentMessage.CapturePart part -> takeCapture(tx, part);
        case AgentMessage.Hello _,
            AgentMessage.Readings _,
            AgentMessage.Superseded _,
            AgentMessage.Answer _,
            AgentMessage.Unknown _ -> {}
      }
    }
  }

  private static void takeHello(Transaction tx, AgentMessage.Hello hello) {
    NodeState.Agent before = tx.node().agent();
    if (!before.bootId().isEmpty() && !before.bootId().equals(hello.bootId())) {
      booted(tx);
    }
    // An agent that only observes has said that nothing is to be done about its node. One that can
    // neither test nor disrupt may be too old to confirm a drain.
    boolean mayBeDrained =
        Stream.of(ActionType.values())
            .filter(type -> type.isDisruptive() || type.isTest())
            .anyMatch(type -> hello.actions().contains(type.word()));
    long sequence = hello.spoolId().equals(before.spoolId()) ? before.sequence() : 0;
    String version = hello.agentVersion();
    tx.set(
        new NodeState.Agent(
            version, hello.simulated(), hello.bootId(), hello.spoolId(), sequence, mayBeDrained));
    tx.set(tx.node().testUse().withOrder(null));
    var session =
        new Session(hello.actions(), hello.has(Feature.FAULT_STATUS), null, false, 0, null);
    tx.set(tx.node().connection().with(session).heardAt(tx.now()));
    CollectorMessage.Guidance guidance = tx.guidance(DesiredStates.drainForAgent(tx));
    tx.send(
        new CollectorMessage.Welcome(
            tx.context().epoch(),
            tx.context().heartbeat().toMillis(),
            guidance,
            tx.now(),
            sequence));
  }

  /** An older agent never says goodbye, and a goodbye is missed while we are not running. */
  private static void booted(Transaction tx) {
    NodeState node = tx.node();
    tx.note(HistoryEntry.Type.REBOOTED, "the node has booted again");
    boolean unexplained =
        node.inventory().traits() != null
            && !node.lastHeard().isBefore(tx.context().watchedSince())
            && node.treatment() == null
            && !node.isInOtherHands()
            && !node.own().hasClone()
            && !node.faults().isSilenceShared();
    tx.set(node.connection().withBootUnexplained(unexplained));
    TreatmentEvents.booted(tx);
  }

  private static void heard(Transaction tx, Session session) {
    Session next = tx.hasFallenQuiet() ? session.withResumedAt(tx.now()) : session;
    tx.set(tx.node().connection().with(next).heardAt(tx.now()));
  }

  /** A reboot that was refused or called off must not excuse a later crash, nor date it. */
  private static void forgetStaleGoodbye(Transaction tx) {
    NodeState node = tx.node();
    if (node.isUp() && node.scheduler().power() == SchedulerStatus.Power.ON && !tx.hasJustLeft()) {
      tx.set(node.connection().withLeftAt(null));
    }
  }

  /** As after a new mainboard. The node stays what it was, and its boot is explained. */
  private static void noticeOtherMachine(Transaction tx, NodeReport report) {
    if (tx.node().inventory().isOfAnotherMachineThan(report.inventory().machine().orElse(null))) {
      tx.note(
          HistoryEntry.Type.ENROLLED, "on another machine than before, as after a new mainboard");
      tx.set(tx.node().connection().withBootUnexplained(false));
    }
  }

  private static void takeReport(Transaction tx, NodeReport report) {
    // Events have usually told of these changes already. A diskless node forgets to.
    Stream<Finding> seen = report.findings().stream().map(found -> withStatus(tx.node(), found));
    Findings.setReported(tx, seen, report.blindSpots(), tx.now());
    tx.set(
        new NodeState.Reported(
            tx.node().reported().findings(), report.blindSpots(), report.limitations()));
    Hardware before = tx.node().hardware();
    MovedParts.takeInventory(tx, report.inventory());
    HoldChanges.takeLocalHold(tx, report.localHold());
    // What a clone has is nothing that the node should have.
    if (!tx.node().own().hasClone()) {
      Hardware hardware = tx.node().hardware();
      tx.set(hardware.with(hardware.baseline().merge(report.baseline())));
      Replacements.compare(tx, before);
    }
  }

  private static Finding withStatus(NodeState node, Finding finding) {
    boolean older = node.connection().hasOlderAgent();
    return older ? OlderAgents.withStatus(finding, node.reported().findings()) : finding;
  }

  /** It comes after all that the spool held, a late goodbye included. */
  private static void afterFirstReport(Transaction tx, NodeReport report) {
    RepairResults.afterReconnect(tx, report);
    Connection connection = tx.node().connection();
    if (connection.bootUnexplained() && connection.leftAt() == null) {
      Scoring.countOffence(tx, List.of(), 1);
    }
    tx.set(connection.withBootUnexplained(false).withLeftAt(null));
  }

  private static void takeNumbered(Transaction tx, AgentMessage.Numbered numbered) {
    NodeState node = tx.node();
    tx.set(node.connection().overtaken());
    if (numbered.sequence() > node.agent().sequence()) {
      tx.set(node.agent().at(numbered.sequence()));
      // A node's clock can be anything, so it dates only what is replayed, and never in the
      // future or before 1970.
      Instant at = numbered.at();
      boolean believed = !node.isUp() && !at.isAfter(tx.now()) && !at.isBefore(Instant.EPOCH);
      takeEvent(tx, numbered.event(), believed ? at : tx.now());
    }
    tx.send(new CollectorMessage.Ack(numbered.sequence()));
  }

  private static void takeEvent(Transaction tx, Event event, Instant at) {
    NodeState node = tx.node();
    Stream<Finding> known = node.reported().findings().stream();
    switch (event) {
      case Event.Raised(Finding finding) ->
          Findings.setReported(
              tx, Stream.concat(known, Stream.of(withStatus(node, finding))), List.of(), at);
      case Event.Cleared(Finding finding) ->
          Findings.setReported(
              tx, known.filter(open -> !open.key().equals(finding.key())), List.of(), at);
      case Event.Result(String id, ActionResult result) -> RepairResults.take(tx, id, result);
      case Event.Gap(long lost) -> {
        String summary = "the agent's spool lost " + Texts.count(lost, "event");
        tx.remember(tx.entry(at, HistoryEntry.Type.EVENTS_LOST, summary));
      }
      case Event.Flapped(String port, int times) -> Scoring.countFlaps(tx, port, times, at);
      case Event.Leaving() -> {
        tx.set(node.connection().withLeftAt(at));
        tx.remember(tx.entry(at, HistoryEntry.Type.AWAY, "its agent was stopped cleanly"));
      }
      case Event.Copied(String from) ->
          tx.note(
              HistoryEntry.Type.ENROLLED,
              "afresh, because its agent's data folder was a copy of that of " + from);
      case Event.Reloaded(String summary) ->
          tx.remember(tx.entry(at, HistoryEntry.Type.SETTINGS, "its agent: " + summary));
      case Event.Unknown _ -> {}
    }
  }

  private static void takeCapture(Transaction tx, AgentMessage.CapturePart part) {
    Repair repair = tx.node().repairs().running();
    if (repair != null
        && repair.id().equals(part.commandId())
        && repair.action() instanceof Action.SaveCapture) {
      tx.add(new Effect.Keep(repair.orderedAt(), part));
    }
  }
}
