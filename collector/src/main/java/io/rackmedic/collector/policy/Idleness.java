package io.rackmedic.collector.policy;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;

/** Whether a node is out of the scheduler's reach and has no job left. */
final class Idleness {
  private Idleness() {}

  static Optional<String> schedulerTrouble(Draft node) {
    return switch (node.around.fleet().scheduler()) {
      case NONE -> Optional.empty();
      case DOWN -> Optional.of("the scheduler does not answer");
      case UP ->
          node.observation == null
              ? Optional.of("the scheduler has not been asked about it yet")
              : Optional.ofNullable(node.observation.problem())
                  .map(problem -> "the scheduler refuses: " + problem);
    };
  }

  /**
   * As the scheduler tells it.
   *
   * @param ordered whether an operator asked, for whom someone else's drain will do as well as ours
   */
  static Optional<String> whyNot(Draft node, String claim, boolean ordered) {
    Observation seen = node.observation;
    if (node.around.fleet().scheduler() == StepContext.Link.NONE) {
      return Optional.empty();
    }
    if (seen == null || !seen.claim().equals(claim) || !isOut(seen.standing(), ordered)) {
      return Optional.of("the scheduler has not confirmed the drain yet");
    }
    return seen.standing().idle() ? Optional.empty() : Optional.of(seen.standing().describeJobs());
  }

  private static boolean isOut(SchedulerStatus standing, boolean ordered) {
    return standing.drainedByUs()
        || standing.hasClaim(claim -> claim.stopsRepairs() ? ordered : claim.servesAsDrain())
        || (ordered && !standing.known());
  }

  /**
   * A test gives way to a job that comes. A repair cannot, so a mere reservation will not do for
   * it.
   */
  static Optional<String> whyNotForTreatment(Draft node, Chart chart) {
    return node.standing()
        .filter(standing ->
            Boolean.TRUE.equals(standing.admitsJobs())
                && standing.hasClaim(ForeignClaim::stopsRepairs))
        .map(standing ->
            "it can still be given jobs, and Rackmedic drains no node that someone else has a hand"
                + " in ("
                + standing.foreign()
                + "). Drain or cordon it yourself")
        .or(() -> whyNot(node, chart.id, chart.orderedBy != null));
  }

  /** As the node tells it, which with no scheduler is all that there is to go by. */
  static Optional<String> strayProcess(Draft node) {
    List<String> users = node.freshReport().map(NodeReport::users).orElse(null);
    return users == null
        ? Optional.of("the node has not confirmed the drain yet")
        : users.stream().findFirst().map(user -> Texts.clip(user, 200));
  }
}
