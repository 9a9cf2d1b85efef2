package io.rackmedic.collector.rma;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Parts;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.collector.store.HistoryFilter;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.Ticket;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.wire.MachineIdentity;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers what is known about a node's broken parts. */
public final class Rmas {
  private static final int MAX_ENTRIES = 1000;
  private static final Set<String> FOR_THE_VENDOR =
      HistoryEntry.kinds(
          "finding-raised, finding-cleared, flapped, rebooted, repair-ended, test-ended,"
              + " quarantined, returned, ticket, part-replaced, part-moved");

  private Rmas() {}

  /** The devices are as an operator typed them. With none, it is for those at fault. */
  public static Rma of(
      NodeState node,
      List<String> devices,
      HistoryReader archive,
      Optional<SavedCapture> capture,
      Instant now) {
    TreatmentState treatment = node.treatment();
    Traits traits = node.inventory().traits();
    Map<String, String> values = traits == null ? Map.of() : traits.values();
    var filter = new HistoryFilter(Set.of(node.name()), null, null, null, FOR_THE_VENDOR);
    return new Rma(
        node.name(),
        now,
        values.get(Traits.PRODUCT),
        values.get(MachineIdentity.SERIAL_TRAIT),
        node.inventory().versions(),
        node.maintenance().ticket(),
        Parts.inQuestion(node, devices),
        new Parts(node.hardware()).all(),
        Finding.worstOfEach(
            Stream.concat(
                    node.openFaults(),
                    treatment == null ? Stream.empty() : treatment.evidence().stream())
                .toList()),
        treatment == null || treatment.verdict() == null ? null : treatment.verdict().reason(),
        archive.history(filter, Long.MAX_VALUE, MAX_ENTRIES).history().stream()
            // Whose jobs ran there is none of the vendor's business.
            .map(entry -> entry.during(List.of()))
            .toList(),
        capture.map(SavedCapture::takenAt).orElse(null));
  }

  public static Rma.Page waiting(Collection<NodeState> nodes) {
    return new Rma.Page(
        nodes.stream()
            .filter(NodeState::waitsForPart)
            .map(node -> {
              TreatmentState treatment = requireNonNull(node.treatment());
              Ticket ticket = node.maintenance().ticket();
              return new Rma.Waiting(
                  node.name(),
                  treatment.since(),
                  ticket == null ? null : ticket.number(),
                  Parts.inQuestion(node, List.of()),
                  treatment.verdictOr(""));
            })
            .sorted(Comparator.comparing(Rma.Waiting::since))
            .toList());
  }
}
