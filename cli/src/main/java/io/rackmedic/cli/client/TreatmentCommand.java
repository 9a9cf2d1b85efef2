package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.WaitKind;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** A command that sets a treatment going, and can follow it to its end. */
abstract class TreatmentCommand extends ClientCommand {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /** Enough for a collector to be restarted. */
  private static final int MAX_FAILED_POLLS = 120;

  @Option(
      names = "--wait",
      description =
          "Show each node's progress until it is finished. Exits 1 if a node ends up needing a"
              + " person, or its treatment is paused. Ctrl-C stops the display, not the work.")
  boolean follow;

  final int treat(String path, Object request) throws InterruptedException {
    if (!follow) {
      return change(path, request);
    }
    NodeView.Page page = api.call("POST", path, request, NodeView.Page.class);
    String fetch =
        "nodes?nodes="
            + ApiClient.encode(
                Hostlist.compress(page.nodes().stream().map(NodeView::name).toList()));
    var lastShown = new HashMap<String, String>();
    for (int failures = 0; tell(page.nodes(), lastShown); ) {
      Thread.sleep(POLL_INTERVAL);
      try {
        page = api.get(fetch, NodeView.Page.class);
        failures = 0;
      } catch (UnavailableException e) {
        if (++failures > MAX_FAILED_POLLS) {
          throw e;
        }
      }
    }
    List<NodeView> ended = page.nodes();
    show(page, text -> text.fleet(ended));
    return ended.stream()
            .anyMatch(node ->
                node.careOrNone().treatment() != null || node.careOrNone().needsPerson() != null)
        ? 1
        : 0;
  }

  /** Returns whether any of them will still move by itself. */
  private boolean tell(List<NodeView> nodes, Map<String, String> lastShown) {
    var progress = new Terminal(spec.commandLine().getErr(), false);
    for (NodeView node : nodes) {
      String state = stateOf(node);
      if (!state.equals(lastShown.put(node.name(), state))) {
        progress.line(FleetText.time(Clock.SYSTEM.now()) + "  " + node.name() + "  " + state);
      }
    }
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
