package io.rackmedic.collector.policy.input;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.machine.Outcomes;
import io.rackmedic.collector.policy.machine.TreatmentEvents;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.node.Holds;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.node.Hold;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Begins and ends holds, whether they were set at the collector or on the node itself. */
public final class HoldChanges {
  private static final int MAX_HOLDS = 32;

  private HoldChanges() {}

  public static void lapse(Transaction tx) {
    for (Hold hold : tx.node().holds().stack()) {
      if (!hold.until().isAfter(tx.now())) {
        end(tx, hold, "the hold lapsed");
      }
    }
    // While the node is connected, its own clock decides.
    Hold local = tx.node().holds().local();
    if (local != null
        && tx.node().connection().session() == null
        && !local.until().isAfter(tx.now())) {
      tx.set(tx.node().holds().withLocal(null));
    }
  }

  static void hold(Transaction tx, Input.Held input) {
    Hold hold = input.hold();
    Holds before = tx.node().holds();
    List<Hold> replaced = input.stacks() ? replacedBy(hold, tx.node()) : before.stack();
    tx.set(before.adding(hold, replaced::contains));
    String instead =
        replaced.stream().map(old -> "; it replaces the hold " + describe(old)).collect(joining());
    tx.note(HistoryEntry.Type.HELD, describe(hold) + instead);
    tx.sendGuidance();
    TreatmentEvents.held(tx);
  }

  /**
   * The same author and reason again give a hold a new end. A script that gives a new reason each
   * time makes room from its own holds, and never from anyone else's.
   */
  private static List<Hold> replacedBy(Hold hold, NodeState node) {
    List<Hold> stack = node.holds().stack();
    List<Hold> own = stack.stream().filter(old -> old.author().equals(hold.author())).toList();
    List<Hold> renewed = own.stream().filter(old -> old.reason().equals(hold.reason())).toList();
    if (!renewed.isEmpty() || stack.size() < MAX_HOLDS) {
      return renewed;
    }
    if (own.isEmpty()) {
      throw Refusals.of(node, "%s has %s holds already. Release one first.", MAX_HOLDS);
    }
    return List.of(Collections.min(own, Comparator.comparing(Hold::until)));
  }

  static void takeLocalHold(Transaction tx, @Nullable Hold hold) {
    if (Objects.equals(hold, tx.node().holds().local())) {
      return;
    }
    tx.set(tx.node().holds().withLocal(hold));
    if (hold == null) {
      tx.note(HistoryEntry.Type.RELEASED, "on the node itself");
    } else {
      tx.note(HistoryEntry.Type.HELD, "on the node itself, " + describe(hold));
      TreatmentEvents.held(tx);
    }
  }

  /** Also gives the node its attempts back, and has a treatment that was given up start again. */
  static void release(Transaction tx, Input.Released input) {
    NodeState node = tx.node();
    String author = input.author();
    List<Hold> ending = chosen(node, input);
    tx.set(node.repairs().withAttempts(List.of()));
    // The end of a routine hold must not bring back what someone has declined.
    tx.set(node.faults().declining(_ -> node.holds().stack().isEmpty(), false));
    if (node.isIn(Phase.GivenUp.class)) {
      TreatmentMachine.apply(tx, Outcomes.close(tx, author + " restarted it"));
    }
    ending.forEach(hold -> end(tx, hold, "by " + author));
    if (ending.isEmpty()) {
      tx.note(HistoryEntry.Type.RELEASED, "by " + author + othersLeft(tx));
      tx.sendGuidance();
    }
  }

  private static List<Hold> chosen(NodeState node, Input.Released input) {
    Holds holds = node.holds();
    String id = input.hold();
    if (id == null) {
      return input.all() ? holds.stack() : holds.impliedFor(input.author()).stream().toList();
    }
    List<Hold> named = holds.stack().stream().filter(hold -> Holds.idOf(hold).equals(id)).toList();
    if (!named.isEmpty()) {
      return named;
    }
    if (holds.local() != null && Holds.idOf(holds.local()).equals(id)) {
      throw Refusals.of(
          node, "That hold was set on %s itself. End it there, with 'rackmedic release --here'.");
    }
    throw Refusals.conflict(
        node, "%s does not have that hold. It may have lapsed, or been renewed or released.");
  }

  /** Under a hold the agent does not read the GPUs, so it could not see that they are well. */
  static void endForReturn(Transaction tx, String author) {
    Holds holds = tx.node().holds();
    Optional<Hold> own = holds.impliedFor(author);
    Hold other = own.map(holds::without).orElse(holds).central();
    if (other != null) {
      String why =
          "%s cannot be tested while it is on hold %s. Once that work is over, run 'rackmedic"
              + " release %1$s --hold %s'.";
      throw Refusals.of(tx.node(), why, describe(other), Holds.idOf(other));
    }
    own.ifPresent(hold -> end(tx, hold, "by " + author + ", who returns the node"));
  }

  private static void end(Transaction tx, Hold hold, String how) {
    tx.set(tx.node().holds().without(hold));
    String which = " (%s's hold: %s)".formatted(hold.author(), hold.reason());
    tx.note(HistoryEntry.Type.RELEASED, how + which + othersLeft(tx));
    tx.sendGuidance();
  }

  private static String othersLeft(Transaction tx) {
    return tx.node().hold().map(hold -> "; the node stays on hold " + describe(hold)).orElse("");
  }

  private static String describe(Hold hold) {
    return "by %s until %s: %s"
        .formatted(hold.author(), hold.until().truncatedTo(ChronoUnit.SECONDS), hold.reason());
  }
}
