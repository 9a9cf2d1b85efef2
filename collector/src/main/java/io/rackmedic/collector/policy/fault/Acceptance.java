package io.rackmedic.collector.policy.fault;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.TreatmentState;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An operator's word that some faults are normal for a node, or have been dealt with. */
public final class Acceptance {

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
        String has = open.isEmpty() ? "It has none at all." : "It has: " + titles(open, 400) + ".";
        throw refusal(
            "%s has no fault of the kind or on the device '%s'. %s"
                .formatted(node, Texts.clip(name, 80), has));
      }
      if (meant.stream().allMatch(DeadNodes::isDeath)) {
        throw refusal(
            "%s must be tested before it is trusted again. 'rackmedic return %1$s' does that, and with --untested gives it back as it is."
                .formatted(node));
      }
      if (meant.stream().noneMatch(fault -> isAcceptable(fault, gpus))) {
        throw refusal(
            "%s cannot be accepted, because %s would report it again. Fix it, or run 'rackmedic reject %2$s'."
                .formatted(meant.getFirst().title(), node));
      }
    }
    return open.stream()
        .filter(fault -> isAcceptable(fault, gpus))
        .filter(fault -> named.isEmpty() || named.stream().anyMatch(name -> isCalled(fault, name)))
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
        || fault.isRemembered()
        || (fault.isOfAKind(FindingKind::isAgainstBaseline) && !onTheBus);
  }

  public static void accept(Transaction tx, String author, List<String> named) {
    NodeState node = tx.node();
    List<Finding> faults =
        select(node.name(), node.allFindings().toList(), node.inventory().gpus(), named);
    List<Finding> reported = faults.stream().filter(node.reported().findings()::contains).toList();
    if (named.isEmpty()) {
      tx.set(node.hardware().with(node.hardware().baseline().accepted()));
      tx.sendAccepted(null);
      TreatmentState treatment = node.treatment();
      if (treatment != null && !node.isKeptOut() && node.faults().find(Fault.DEATH).isEmpty()) {
        tx.set(treatment.tests().with(Treatment.TestState.NOT_DUE));
      }
    } else if (!reported.isEmpty()) {
      requireAbleAgent(node, reported);
      tellAgent(tx, reported);
    }
    drop(tx, finding -> named.isEmpty() || finding.isAmong(faults), faults);
    String all = "what the node has now is normal" + (faults.isEmpty() ? "" : ", including ");
    tx.note(
        HistoryEntry.Type.ACCEPTED,
        "by " + author + ": " + (named.isEmpty() ? all : "") + titles(faults, 2000));
  }

  /**
   * After a part has been replaced, what the old one did is forgotten. What the node should have is
   * not, so nothing that is still missing or slow becomes normal.
   */
  public static void afterReplacement(Transaction tx, String author) {
    List<Finding> past = remembered(tx.node()).toList();
    tellAgent(tx, past);
    drop(tx, _ -> true, past);
    DeadNodes.clear(tx);
    String what = "its logged faults, failed tests and differences from its peers";
    tx.note(HistoryEntry.Type.ACCEPTED, "by " + author + ": " + what + " have been dealt with");
  }

  private static Stream<Finding> remembered(NodeState node) {
    return node.reported().openFaults().filter(Finding::isRemembered);
  }

  private static void requireAbleAgent(NodeState node, List<Finding> faults) {
    if (!node.isUp()) {
      throw refusal("The agent of " + node.name() + " is not connected, so it cannot be told.");
    }
    List<Finding> others = remembered(node).filter(finding -> !finding.isAmong(faults)).toList();
    if (node.connection().hasOlderAgent() && !others.isEmpty()) {
      throw refusal(
          "The agent of %s is too old to accept that without also forgetting %s. Name those too, or upgrade it."
              .formatted(node.name(), titles(others, 400)));
    }
  }

  /** An older agent forgets what it remembers only when it gets a new baseline. */
  private static void tellAgent(Transaction tx, List<Finding> faults) {
    Hardware hardware = tx.node().hardware();
    List<Finding> missing = faults.stream().filter(fault -> !fault.isRemembered()).toList();
    if (!missing.isEmpty() || tx.node().connection().hasOlderAgent()) {
      tx.set(hardware.with(hardware.baseline().accepting(missing)));
    }
    tx.sendAccepted(faults.stream().map(Finding::key).toList());
  }

  /** No report could clear an accepted fault while its check cannot see, so those go too. */
  private static void drop(Transaction tx, Predicate<Finding> own, List<Finding> accepted) {
    Findings.setOwn(tx, tx.node().own().accepting(NodeFacts.of(tx.node().inventory()), own));
    Stream<Finding> kept =
        tx.node().reported().findings().stream()
            .filter(finding ->
                finding.status() != FaultStatus.UNCONFIRMED || !finding.isAmong(accepted));
    Findings.setReported(tx, kept, List.of(), tx.now());
  }

  private static String titles(List<Finding> faults, int longest) {
    return Texts.clip(faults.stream().map(Finding::title).collect(joining(", ")), longest);
  }

  private static BadInputException refusal(String why) {
    return new BadInputException(why + " Nothing was changed.");
  }
}
