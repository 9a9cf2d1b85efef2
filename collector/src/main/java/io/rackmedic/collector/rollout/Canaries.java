package io.rackmedic.collector.rollout;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The nodes that have passed first, while the others still wait for them.
 *
 * @param missing how many more must pass
 * @param watched those that must stay well. Empty once other nodes have followed them.
 * @param until the end of the time for which they must, if that is still to come
 */
record Canaries(int missing, List<NodeState> watched, Optional<Instant> until) {
  static Canaries of(Members members, Instant now) {
    RolloutRules rules = members.rules();
    List<NodeState> done = members.done();
    int wanted = Math.min(rules.canaries(), members.all().size());
    if (done.size() < wanted || wanted == 0) {
      int missing = Math.max(0, wanted - done.size());
      return new Canaries(missing, missing == 0 ? List.of() : done, Optional.empty());
    }
    Optional<Instant> until =
        Optional.of(Members.since(done.get(wanted - 1)).plus(rules.canaryFor()))
            .filter(now::isBefore);
    boolean followed =
        done.size() > wanted || members.underWay().stream().anyMatch(NodeState::isMidUpgrade);
    return new Canaries(0, followed && until.isEmpty() ? List.of() : done, until);
  }

  boolean haveProvenIt() {
    return missing == 0 && until.isEmpty();
  }

  Map<String, RolloutOrder> relapses() {
    var orders = new TreeMap<String, RolloutOrder>();
    watched.forEach(node ->
        relapseOf(node).ifPresent(why -> orders.put(node.name(), new RolloutOrder.Fail(why))));
    return orders;
  }

  private static Optional<String> relapseOf(NodeState node) {
    TreatmentState treatment = node.treatment();
    if (treatment == null || !treatment.drains()) {
      return Optional.empty();
    }
    if (!treatment.evidence().isEmpty()) {
      return Optional.of("back in service, it had " + treatment.reason());
    }
    return Optional.of("an operator has taken it out again: " + treatment.verdictOr(""))
        .filter(_ -> node.isIn(Phase.Quarantined.class));
  }

  /** Neither silence nor someone's drain shows that a canary is well. */
  List<NodeState> unseen() {
    return watched.stream()
        .filter(node ->
            !node.isUp()
                || node.isKeptOut()
                || node.scheduler()
                    .hasClaim(claim ->
                        claim.blocksJobs() && claim.kind() != ForeignClaim.Kind.RESERVATION))
        .filter(node -> node.scheduler().power() == SchedulerStatus.Power.ON)
        .toList();
  }
}
