package io.rackmedic.collector.policy;

import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the scheduler should have the node, given all that has been decided. */
final class Wishes {
  private Wishes() {}

  static Wish of(Draft node) {
    Chart chart = node.chart;
    List<Finding> faults = node.faults().sorted(Finding.WORST_FIRST).toList();
    Health health =
        node.isUp() || node.wish.health() != null
            ? Health.of(faults, node.isUp() && node.blindSpots.isEmpty())
            : null;
    String summary = faults.isEmpty() ? "" : faults.getFirst().title();
    if (chart != null
        && chart.keepsNodeOut()
        && chart.phase != Treatment.Phase.RETURNING
        && (chart.orderedBy != null || !isPaused(node))) {
      boolean pause =
          (node.waitsFor != null && node.waitsFor.guard().equals(Guard.OPERANDS.word()))
              || (node.repair != null && node.repair.action().type().needsGpusAlone());
      return new Wish(
          Wish.Want.OUT,
          chart.id,
          (chart.phase == Treatment.Phase.QUARANTINED ? "quarantined, " : "") + chart.reason(),
          true,
          pause,
          health,
          summary);
    }
    // A reset that has begun keeps the operands away, hold or no hold.
    boolean pause = node.repair != null && node.repair.action().type().needsGpusAlone();
    if (node.reservation != null) {
      return new Wish(
          Wish.Want.OUT,
          node.reservation.claim(),
          "test for " + node.reservation.author(),
          false,
          pause,
          health,
          summary);
    }
    // The prolog fails for as long as the node believes that it is drained, or is still at work.
    boolean free =
        (chart == null || chart.phase == Treatment.Phase.RETURNING || !chart.drains)
            && node.freshReport().filter(report -> report.users() == null).isPresent();
    return new Wish(
        free ? Wish.Want.IN : Wish.Want.AS_IT_IS,
        chart == null ? "" : chart.id + " in",
        "",
        false,
        pause,
        health,
        summary);
  }

  private static boolean isPaused(Draft node) {
    return node.anyHold().isPresent()
        || node.around.fleet().isStopped()
        || node.foreignHand().isPresent();
  }

  /** What the node is told: why a treatment keeps it from taking jobs. */
  static @Nullable String drain(Draft node) {
    return node.chart != null
            && node.wish.want() == Wish.Want.OUT
            && node.wish.claim().equals(node.chart.id)
        ? node.wish.reason()
        : null;
  }
}
