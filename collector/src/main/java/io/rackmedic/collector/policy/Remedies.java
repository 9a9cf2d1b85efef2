package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The repairs that need no drain: each fault has its one action, judged by readings alone. */
final class Remedies {
  private Remedies() {}

  /** It changes with the evidence and the boot, so that an approval covers only what was shown. */
  private static String planOf(Draft node, Remedy remedy) {
    return Secrets.hash(node.bootId + Json.write(remedy)).substring(0, 8);
  }

  static List<Remedy> calledFor(Draft node) {
    return Remedy.forFaults(
        node.findings.stream().filter(finding -> !node.faults.isDeclined(finding)).toList(),
        node.blindSpots);
  }

  /** Orders the first that no guard objects to. One at a time runs on a node. */
  static void choose(Draft node) {
    var waiting = new ArrayList<WaitingRepair>();
    List<Remedy> remedies = calledFor(node);
    NodeRecord.Approval approval = node.approval;
    if (approval != null
        && (approval.until().isBefore(node.now())
            || remedies.stream()
                .noneMatch(remedy -> planOf(node, remedy).equals(approval.plan())))) {
      node.approval = null;
    }
    for (Remedy remedy : remedies) {
      Action action = remedy.action();
      String plan = action.type().isHarmless() ? "" : planOf(node, remedy);
      boolean approved = node.approval != null && node.approval.plan().equals(plan);
      Optional<Wait> objection =
          Guard.firstObjection(
              new Move(
                  node,
                  Move.Kind.REMEDY,
                  action,
                  plan,
                  approved,
                  false,
                  node.policy.site().automationFor(node.name, action.type())));
      if (objection.isPresent()) {
        waiting.add(
            new WaitingRepair(
                action, objection.get().guard(), objection.get().reason(), objection.get().plan()));
      } else if (node.repair == null) {
        Repairs.order(node, action, remedy.findings(), null);
        node.approval = approved ? null : node.approval;
      }
    }
    node.waiting = List.copyOf(waiting);
  }
}
