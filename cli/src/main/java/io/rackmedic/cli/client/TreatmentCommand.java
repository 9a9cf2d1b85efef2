package io.rackmedic.cli.client;

import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.WaitKind;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.text.Hostlist;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A command that sets a treatment going, and can follow it to its end. */
abstract class TreatmentCommand extends ClientCommand {
  /** Long enough for a collector to be restarted. */
  private static final Polling POLLING = new Polling(Duration.ofSeconds(1), 120);

  private static final int MAX_REPAIRS = 1000;

  @Option(
      names = "--wait",
      description =
          "Show each node's progress until it is finished. Exits 1 if a node ends up needing a"
              + " person, its treatment is paused, or the repair that you ordered is refused."
              + " Ctrl-C stops the display, not the work.")
  boolean follow;

  final int treat(String path, Object request) throws InterruptedException {
    NodeView.Page page = api.call("POST", path, request, NodeView.Page.class);
    begun(page.nodes());
    if (!follow) {
      List<NodeView> changed = page.nodes();
      return show(page, text -> text.fleet(changed));
    }
    String selection =
        "?nodes="
            + ApiClient.encode(
                Hostlist.compress(page.nodes().stream().map(NodeView::name).toList()));
    Set<String> ordered =
        page.nodes().stream()
            .flatMap(node -> Stream.ofNullable(node.careOrNone().treatment()))
            .filter(treatment -> treatment.orderedBy() != null)
            .map(Treatment::id)
            .collect(Collectors.toSet());
    var changes = new StateChanges(standardError());
    while (tell(page.nodes(), changes)) {
      page = POLLING.next(() -> api.get("nodes" + selection, NodeView.Page.class));
    }
    List<NodeView> ended = page.nodes();
    List<Repair> refused = ordered.isEmpty() ? List.of() : refusals(selection, ordered);
    Terminal errors = standardError();
    refused.forEach(repair ->
        errors.line(
            repair.node() + ": " + repair.action().title() + " was not done: " + repair.detail()));
    show(page, text -> text.fleet(ended));
    return !refused.isEmpty()
            || ended.stream()
                .anyMatch(node ->
                    node.careOrNone().treatment() != null
                        || node.careOrNone().needsPerson() != null)
        ? 1
        : 0;
  }

  /** Called once the collector has accepted the order, with the nodes that it returned. */
  void begun(List<NodeView> nodes) {}

  /** A sound node goes back to service although the repair that was ordered for it was refused. */
  private List<Repair> refusals(String selection, Set<String> treatments) {
    var newest = new TreeMap<String, Repair>();
    api.get("repairs" + selection + "&limit=" + MAX_REPAIRS, Repair.Page.class).repairs().stream()
        .filter(repair -> treatments.contains(repair.treatment()))
        .forEach(repair -> newest.putIfAbsent(repair.node(), repair));
    return newest.values().stream().filter(repair -> repair.outcome() == Outcome.REFUSED).toList();
  }

  /** Returns whether any of them will still move by itself. */
  private static boolean tell(List<NodeView> nodes, StateChanges changes) {
    nodes.forEach(node -> changes.show(node.name(), stateOf(node)));
    return nodes.stream().anyMatch(TreatmentCommand::isMoving);
  }

  private static boolean isMoving(NodeView node) {
    Remediation care = node.careOrNone();
    return node.repair() != null
        || (care.treatment() != null
            && care.needsPerson() == null
            && (care.waitsFor() == null
                || WaitKind.of(care.waitsFor().guard())
                    .filter(WaitKind::lastsUntilAnOperatorActs)
                    .isEmpty()));
  }

  private static String stillOut(Remediation care) {
    return care.scheduler() != null && care.scheduler().hasClaim(ForeignClaim::blocksJobs)
        ? ", but still " + care.scheduler().foreign()
        : "";
  }

  private static String stateOf(NodeView node) {
    Remediation care = node.careOrNone();
    String doing =
        node.repair() != null
            ? node.repair().action().title() + " is running"
            : care.waitsFor() == null ? "" : care.waitsFor().reason();
    return care.treatment() == null
        ? doing.isEmpty() ? "done; the node is " + node.health().word() + stillOut(care) : doing
        : (care.waitsForJobs() ? Treatment.Phase.DRAINING : care.treatment().phase()).word()
            + (doing.isEmpty() ? "" : ": " + doing);
  }
}
