package io.rackmedic.collector.policy.fault;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Durations;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ladder, and the faults that call for it. */
public record Diagnosis(Ladder ladder, List<Finding> faults) {
  /** What could be drained for unasked comes first, and what is part of an incident last. */
  public static Optional<Diagnosis> of(Transaction tx) {
    Faults faults = tx.node().faults();
    if (faults.all().isEmpty()) {
      return Optional.empty();
    }
    List<Finding> due = dueFaults(tx).sorted(Finding.WORST_FIRST).toList();
    List<Finding> own = due.stream().filter(fault -> !faults.isInIncident(fault)).toList();
    List<Finding> recent = own.stream().filter(fault -> !faults.predatesLadder(fault)).toList();
    for (List<Finding> some : List.of(recent, own, due)) {
      for (Ladder ladder : tx.healing().ladders()) {
        var its = some.stream().filter(fault -> tx.healing().belongsTo(fault, ladder)).toList();
        if (!its.isEmpty()) {
          return Optional.of(new Diagnosis(ladder, its));
        }
      }
    }
    return Optional.empty();
  }

  /** The faults that have lasted as long as their ladder asks. */
  public static Stream<Finding> dueFaults(Transaction tx) {
    return wanted(tx.node())
        .filter(fault ->
            tx.healing().ladderFor(fault).filter(ladder -> isDue(tx, fault, ladder)).isPresent());
  }

  /** For a node with no treatment: the fault that will start one if it lasts. */
  public static @Nullable Blocker waitToLast(Transaction tx) {
    for (Finding fault : wanted(tx.node()).toList()) {
      Ladder ladder = tx.healing().ladderFor(fault).orElse(null);
      if (ladder != null && Remedy.actionFor(fault).isEmpty() && !isDue(tx, fault, ladder)) {
        String wait = Durations.format(ladder.waitFor(fault));
        String text =
            "%s starts the ladder '%s' once it has lasted %s"
                .formatted(fault.title(), ladder.name(), wait);
        return new Blocker(Pending.LASTING, text, null);
      }
    }
    return null;
  }

  /** What is unconfirmed or was declined calls for nothing. */
  private static Stream<Finding> wanted(NodeState node) {
    return node.openFaults()
        .filter(fault -> fault.isActiveFault() && !node.faults().isDeclined(fault));
  }

  private static boolean isDue(Transaction tx, Finding fault, Ladder ladder) {
    return tx.node().faults().hasLasted(fault, ladder.waitFor(fault), tx.now());
  }
}
