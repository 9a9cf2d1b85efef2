package io.rackmedic.collector.policy.fault;

import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.Maintenance;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Parts;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.node.Part;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Notices that a part has been replaced, and keeps that until the node is back in service. */
public final class Replacements {
  private static final int MAX_KEPT = 32;

  private Replacements() {}

  /** Call it with the hardware as it was before the report. */
  public static void compare(Transaction tx, Hardware before) {
    Hardware after = tx.node().hardware();
    if (before.inventory().equals(after.inventory())) {
      return;
    }
    List<Part> earlier = new Parts(before).all();
    List<Part> present = new Parts(after).all();
    // Firmware can renumber the bus, and then nothing has been taken out or put in.
    Set<String> kept =
        earlier.stream().flatMap(Replacements::identities).collect(Collectors.toSet());
    for (Part fitted : present) {
      if (identities(fitted).findAny().isPresent()
          && identities(fitted).noneMatch(kept::contains)) {
        earlier.stream()
            .filter(old -> old.device().equals(fitted.device()) && old.kind().equals(fitted.kind()))
            .filter(old -> identities(old).findAny().isPresent())
            .findFirst()
            .ifPresent(old -> note(tx, new Part.Swap(old, fitted)));
      }
    }
  }

  private static Stream<String> identities(Part part) {
    return Stream.ofNullable(part.id() == null ? part.serial() : part.id());
  }

  private static void note(Transaction tx, Part.Swap swap) {
    Maintenance maintenance = tx.node().maintenance();
    tx.note(HistoryEntry.Type.PART_REPLACED, swap.describe());
    List<Part.Swap> swaps =
        Stream.concat(maintenance.swaps().stream(), Stream.of(swap)).limit(MAX_KEPT).toList();
    tx.set(maintenance.withParts(maintenance.ticket(), swaps));
  }

  /** A ticket stays open for as long as the node stays out, through a failed test too. */
  public static void review(Transaction tx) {
    NodeState node = tx.node();
    Maintenance maintenance = node.maintenance();
    if ((maintenance.ticket() == null && maintenance.swaps().isEmpty()) || node.isOutOfService()) {
      return;
    }
    if (maintenance.ticket() != null) {
      tx.note(
          HistoryEntry.Type.TICKET, maintenance.ticket().number() + " is closed: the node is back");
    }
    tx.set(maintenance.withParts(null, List.of()));
  }
}
