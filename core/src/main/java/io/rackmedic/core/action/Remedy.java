package io.rackmedic.core.action;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Word;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An action and the findings that call for it. The collector and {@code check --fix} share this.
 */
public record Remedy(Action action, List<Finding> findings) {
  private static final Comparator<Action> ORDER =
      Comparator.comparing(Action::type)
          .thenComparing(
              action -> action instanceof Action.LoadModule(var module) ? module : null,
              Comparator.nullsLast(Comparator.naturalOrder()))
          .thenComparing(Action::target);

  /** The remedies in the order to try them: modules before the device nodes that need them. */
  public static List<Remedy> of(Collection<Finding> findings) {
    var byAction = new TreeMap<Action, List<Finding>>(ORDER);
    for (Finding finding : findings) {
      actionFor(finding)
          .ifPresent(
              action -> byAction.computeIfAbsent(action, _ -> new ArrayList<>()).add(finding));
    }
    return byAction.entrySet().stream()
        .map(entry -> new Remedy(entry.getKey(), List.copyOf(entry.getValue())))
        .toList();
  }

  /** The remedies for faults that were seen just now. What is unconfirmed triggers nothing. */
  public static List<Remedy> forFaults(
      Collection<Finding> findings, Collection<BlindSpot> blindSpots) {
    return of(
        findings.stream()
            .filter(finding -> finding.isActiveFault() && !BlindSpot.hides(blindSpots, finding))
            .toList());
  }

  public static Optional<Action> actionFor(Finding finding) {
    return finding
        .knownKind()
        .flatMap(kind ->
            switch (kind) {
              case MODULE_MISSING ->
                  Word.find(KernelModule.class, finding.device()).map(Action.LoadModule::new);
              case DEVICE_NODE_MISSING, DEVICE_NODE_WRONG ->
                  DeviceFamily.of(finding.device()).map(Action.MakeDeviceNodes::new);
              case IPOIB_DOWN ->
                  Optional.of(finding.device())
                      .filter(Action.BringUpInterface.NAME.asMatchPredicate())
                      .map(Action.BringUpInterface::new);
              case SERVICE_DOWN ->
                  Word.find(Service.class, finding.device())
                      .filter(_ -> finding.needs() == null)
                      .map(Action.StartService::new);
              case SUBNET_MANAGER_DOWN -> Optional.of(new Action.RestartOpensm());
              default -> Optional.empty();
            });
  }

  /** The outcome, going by readings taken after the action. */
  public Outcome judge(Collection<Finding> findingsAfter, Collection<BlindSpot> blindSpotsAfter) {
    if (findings.stream().anyMatch(finding -> BlindSpot.hides(blindSpotsAfter, finding))) {
      return Outcome.UNVERIFIED;
    }
    // Device nodes also stop being wrong when their module goes, which is no cure.
    boolean remains =
        findingsAfter.stream()
            .flatMap(finding -> actionFor(finding).stream())
            .anyMatch(other -> other.equals(action) || needs(other));
    return remains ? Outcome.FAILED : Outcome.REPAIRED;
  }

  private boolean needs(Action other) {
    return action instanceof Action.MakeDeviceNodes(var family)
        && other instanceof Action.LoadModule(var module)
        && module
            == switch (family) {
              case NVIDIA, NVSWITCH -> KernelModule.NVIDIA;
              case NVIDIA_UVM -> KernelModule.NVIDIA_UVM;
              case AMD -> KernelModule.AMDGPU;
              case RDMA -> KernelModule.IB_UVERBS;
            };
  }
}
