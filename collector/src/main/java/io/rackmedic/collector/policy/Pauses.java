package io.rackmedic.collector.policy;

/** When a hold, a stop or someone else's hand halts a treatment. */
final class Pauses {
  private Pauses() {}

  /**
   * An operator's order overrides the hold and the stop that were there when it was given, and no
   * later one.
   */
  static boolean isPaused(Draft node, Chart chart) {
    return (node.anyHold().isPresent() && yieldsToHold(chart))
        || isStoppedFor(node, chart)
        || (node.foreignHand().isPresent() && chart.orderedBy == null);
  }

  static boolean yieldsToHold(Chart chart) {
    return chart.orderedBy == null || chart.heldSinceOrder;
  }

  static boolean isStoppedFor(Draft node, Chart chart) {
    return node.around.fleet().isStopped()
        && (chart.orderedBy == null || node.around.fleet().switchedAt().isAfter(chart.openedAt));
  }

  /** By a hold or a stop that came after the return was decided. */
  static boolean isReturnHalted(Draft node, Chart chart) {
    return (node.anyHold().isPresent() && chart.heldSinceOrder)
        || (node.around.fleet().isStopped()
            && node.around.fleet().switchedAt().isAfter(chart.since));
  }
}
