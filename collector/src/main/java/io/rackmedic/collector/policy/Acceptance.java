package io.rackmedic.collector.policy;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's word that some faults are normal for a node, or have been dealt with. */
public final class Acceptance {
  /** These come from holding the node against the best that it has had. */
  private static final Set<FindingKind> AGAINST_BASELINE =
      Set.of(
          FindingKind.GPU_LOST,
          FindingKind.HCA_MISSING,
          FindingKind.PORT_DOWN,
          FindingKind.PORT_SLOW,
          FindingKind.NVLINK_DOWN,
          FindingKind.PCIE_NARROW,
          FindingKind.MODULE_MISSING);

  /** Beside the kernel log's, the agent remembers these from the past. */
  private static final Set<FindingKind> REMEMBERED =
      Set.of(
          FindingKind.PROBE_FAILED,
          FindingKind.GPU_ECC,
          FindingKind.GPU_ECC_RATE,
          FindingKind.NVLINK_ERRORS,
          FindingKind.PCIE_REPLAYS,
          FindingKind.PORT_ERRORS);

  private Acceptance() {}

  /**
   * The faults that would be accepted.
   *
   * @param named kinds, devices or whole titles; none means all
   */
  public static List<Finding> select(
      String node, List<Finding> findings, List<Gpu> gpus, List<String> named) {
    List<Finding> open =
        findings.stream()
            .filter(finding -> finding.isOpenFault() || finding.status() == FaultStatus.IN_GRACE)
            .toList();
    for (String name : named) {
      List<Finding> meant = open.stream().filter(fault -> isCalled(fault, name)).toList();
      if (meant.isEmpty()) {
        throw new BadInputException(
            node
                + " has no fault of the kind or on the device '"
                + Texts.clip(name, 80)
                + "'. "
                + (open.isEmpty()
                    ? "It has none at all."
                    : "It has: " + Texts.clip(titles(open), 400) + ".")
                + " Nothing was changed.");
      }
      if (meant.stream().allMatch(DeadNodes::isVerdict)) {
        throw new BadInputException(
            node
                + " must be tested before it is trusted again. 'rackmedic return "
                + node
                + "' does that, and with --untested gives it back as it is. Nothing was changed.");
      }
      if (meant.stream().noneMatch(fault -> isAcceptable(fault, gpus))) {
        throw new BadInputException(
            meant.getFirst().title()
                + " cannot be accepted, since "
                + node
                + " would show it again at once. Mend it, or decline its repair with 'rackmedic"
                + " reject "
                + node
                + "'. Nothing was changed.");
      }
    }
    return open.stream()
        .filter(fault ->
            isAcceptable(fault, gpus)
                && (named.isEmpty() || named.stream().anyMatch(name -> isCalled(fault, name))))
        .toList();
  }

  private static boolean isCalled(Finding fault, String name) {
    return List.of(fault.kind(), fault.title(), fault.kind() + " " + fault.code()).contains(name)
        || List.of(name, name + "/1", Action.TestGpus.normalAddress(name)).contains(fault.device());
  }

  private static boolean isAcceptable(Finding fault, List<Gpu> gpus) {
    // A GPU that is still on the bus has not been removed, whatever the baseline says.
    boolean onTheBus =
        fault.is(FindingKind.GPU_LOST)
            && gpus.stream().anyMatch(gpu -> gpu.pci().equals(fault.device()));
    return CollectorFindings.isAcceptable(fault)
        || isRemembered(fault)
        || (AGAINST_BASELINE.stream().anyMatch(fault::is) && !onTheBus);
  }

  /** Whether it rests on what the agent remembers, so that no fresh reading shows it. */
  static boolean isRemembered(Finding fault) {
    return OlderAgents.isFromLog(fault) || REMEMBERED.stream().anyMatch(fault::is);
  }

  private static String titles(List<Finding> faults) {
    return faults.stream().map(Finding::title).collect(joining(", "));
  }

  static void accept(Draft node, String author, List<String> named) {
    List<Finding> faults =
        select(
            node.name,
            Stream.concat(node.findings.stream(), node.judged.findings().stream()).toList(),
            node.inventory.gpus(),
            named);
    if (named.isEmpty()) {
      node.baseline = node.baseline.accepted();
      tellAgent(node, null);
      if (node.chart != null
          && !node.chart.keepsNodeOut()
          && node.faults.find(DeadNodes.FAULT).isEmpty()) {
        node.chart.testState = Treatment.TestState.NOT_DUE;
      }
    } else {
      acceptOnNode(node, faults.stream().filter(node.findings::contains).toList());
    }
    Bookkeeping.judge(
        node,
        node.judged.accepting(
            NodeFacts.of(node.inventory), finding -> named.isEmpty() || finding.isAmong(faults)));
    Bookkeeping.dropUnconfirmed(node, faults);
    node.note(
        HistoryEntry.Type.ACCEPTED,
        "by "
            + author
            + ": "
            + (named.isEmpty()
                ? "what the node has now is normal" + (faults.isEmpty() ? "" : ", including ")
                : "")
            + Texts.clip(titles(faults), 2000));
  }

  private static void acceptOnNode(Draft node, List<Finding> faults) {
    if (faults.isEmpty()) {
      return;
    }
    if (!node.isUp()) {
      throw new BadInputException(
          "The agent of "
              + node.name
              + " is not connected, so it cannot be told. Nothing was changed.");
    }
    List<Finding> others =
        node.findings.stream()
            .filter(finding ->
                finding.isOpenFault() && isRemembered(finding) && !finding.isAmong(faults))
            .toList();
    if (node.hasOlderAgent() && !others.isEmpty()) {
      throw new BadInputException(
          "The agent of "
              + node.name
              + " is too old to accept that without also forgetting "
              + Texts.clip(titles(others), 400)
              + ". Name those too, or upgrade it. Nothing was changed.");
    }
    List<Finding> hardware = faults.stream().filter(fault -> !isRemembered(fault)).toList();
    if (!hardware.isEmpty() || node.hasOlderAgent()) {
      node.baseline = node.baseline.accepting(hardware);
    }
    tellAgent(node, faults);
  }

  /**
   * After a part has been replaced: what the old one did is forgotten. What the node should have is
   * not, so nothing that is still missing or slow becomes normal.
   */
  static void afterReplacement(Draft node, String author) {
    List<Finding> past =
        node.findings.stream()
            .filter(finding -> finding.isOpenFault() && isRemembered(finding))
            .toList();
    if (node.hasOlderAgent()) {
      node.baseline = node.baseline.accepting(List.of());
    }
    tellAgent(node, past);
    Bookkeeping.judge(node, node.judged.accepting(NodeFacts.of(node.inventory), _ -> true));
    Bookkeeping.dropUnconfirmed(node, past);
    DeadNodes.clear(node);
    node.note(
        HistoryEntry.Type.ACCEPTED,
        "by "
            + author
            + ": its logged faults, failed tests and differences from its peers have been dealt"
            + " with");
  }

  private static void tellAgent(Draft node, @Nullable List<Finding> faults) {
    node.accepted = faults == null ? null : faults.stream().map(Finding::key).toList();
    node.needsGuidance = true;
    // Its last report still asks for what has just been given up.
    node.doubtReport();
  }
}
