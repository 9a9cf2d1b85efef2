package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.api.Wait;

/** The end of a treatment that has no step left, and the way out of it. */
final class Quarantines {
  private Quarantines() {}

  static boolean begin(Draft node, Chart chart, String why) {
    Treatments.noteEnd(
        node,
        chart,
        chart.drains ? HistoryEntry.Type.QUARANTINED : HistoryEntry.Type.TREATMENT,
        why);
    chart.verdict = why;
    chart.orderedBy = null;
    chart.become(chart.drains ? Phase.QUARANTINED : Phase.GIVEN_UP, node.now());
    return true;
  }

  static boolean advance(Draft node, Chart chart) {
    return hasBeenMended(node, chart) ? end(node, chart) : waitsForPerson(node, chart);
  }

  /** Any other quarantine ends with {@code return}, which runs every test. */
  static boolean endsByItself(Draft node, Chart chart) {
    return node.practice().ladderOf(chart).filter(Ladder::untilCleared).isPresent();
  }

  private static boolean hasBeenMended(Draft node, Chart chart) {
    return endsByItself(node, chart)
        && chart.acknowledgedBy == null
        && node.freshReport().isPresent()
        && !Pauses.isPaused(node, chart)
        && Verification.stillOpen(node, chart).findAny().isEmpty()
        && Verification.of(node, chart) instanceof Verification.Recovered;
  }

  private static boolean end(Draft node, Chart chart) {
    String told = chart.reason() + " has cleared";
    Treatments.tell(node, chart, told);
    node.note(HistoryEntry.Type.TREATMENT, told);
    chart.verdict = null;
    Scores.pardonAlerts(node, chart.evidence);
    return Proving.beginTests(node, chart);
  }

  static boolean waitsForPerson(Draft node, Chart chart) {
    return Treatments.waits(
        node,
        Wait.QUARANTINE,
        requireNonNullElse(chart.verdict, ""),
        chart.acknowledgedBy == null && !node.isInPersonsHands());
  }
}
