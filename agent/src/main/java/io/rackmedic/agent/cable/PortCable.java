package io.rackmedic.agent.cable;

import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.tool.Unconfirmed;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One port's cable, as it was last seen.
 *
 * @param latest absent if the latest attempt failed or found the link down
 */
record PortCable(
    String device,
    int number,
    @Nullable Cable cable,
    ErrorHistory history,
    List<Finding> findings,
    @Nullable LinkReading latest) {
  static PortCable unknown(RdmaPort port) {
    return new PortCable(
        port.adapter().name(), port.number(), null, ErrorHistory.NONE, List.of(), null);
  }

  String name() {
    return device + "/" + number;
  }

  /** Under the port's present name, since udev may rename a device. */
  PortCable at(RdmaPort port) {
    List<Finding> renamed = findings.stream().map(it -> it.withDevice(port.name())).toList();
    return new PortCable(port.adapter().name(), port.number(), cable, history, renamed, latest);
  }

  PortCable unconfirmed() {
    return new PortCable(device, number, cable, history, Unconfirmed.of(findings), null);
  }

  PortCable withHistory(ErrorHistory other) {
    return new PortCable(device, number, cable, other, findings, latest);
  }

  /** Another serial number is another cable, which has no past. An empty cage changes nothing. */
  PortCable plugged(@Nullable Cable seen) {
    if (seen == null) {
      return this;
    }
    return cable == null || cable.serial().equals(seen.serial())
        ? new PortCable(device, number, seen, history, findings, latest)
        : new PortCable(device, number, seen, ErrorHistory.NONE, List.of(), null);
  }

  /** With the findings of a link that is up, whose errors are in the history already. */
  PortCable judged(LinkReading link) {
    List<Finding> seen =
        Stream.of(
                CableRules.light(name(), link, isOpen(FindingKind.CABLE_LIGHT)),
                CableRules.heat(name(), link, isOpen(FindingKind.CABLE_HOT)),
                link.errors() == null
                    ? Optional.<Finding>empty()
                    : history.ratios().isEmpty()
                        ? CableRules.meanErrors(name(), link)
                        : CableRules.errors(name(), history))
            .flatMap(Optional::stream)
            .toList();
    return new PortCable(
        device,
        number,
        cable,
        history,
        Unconfirmed.carryOver(findings, seen, fault -> measures(link, fault)),
        link);
  }

  private boolean isOpen(FindingKind kind) {
    return findings.stream().anyMatch(finding -> finding.is(kind) && finding.isOpenFault());
  }

  private static boolean measures(LinkReading link, Finding fault) {
    if (fault.is(FindingKind.CABLE_ERRORS)) {
      return link.errors() != null;
    }
    return fault.is(FindingKind.CABLE_HOT)
        ? link.temperature().limits() != null && !link.temperature().values().isEmpty()
        : !CableRules.lanesInUse(link.receive()).isEmpty();
  }

  PortCable forgetting(Predicate<Finding.Key> faults) {
    boolean errors = faults.test(new Finding.Key(FindingKind.CABLE_ERRORS.word(), name(), null));
    return new PortCable(
        device,
        number,
        cable,
        errors ? ErrorHistory.NONE : history,
        findings.stream().filter(finding -> !faults.test(finding.key())).toList(),
        latest);
  }
}
