package io.rackmedic.agent.pci;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.List;

/** Finds PCIe switches that send a GPU's traffic with its peers through the processor. */
public final class AcsCheck implements Check {
  /** One finding covers all ports: they are set by one firmware option, and mended together. */
  private static final String DEVICE = "pcie";

  // So that the command fits into the advice.
  private static final int MOST_PORTS_NAMED = 24;
  private static final int MOST_MODELS_NAMED = 3;

  @Override
  public String name() {
    return "acs";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    PciSetup setup = snapshot.get(PciSetup.class);
    PciBus bus = snapshot.get(PciBus.class);
    List<SwitchPort> ports = setup.portsBetweenPeers(bus.hasNvswitches());
    List<SwitchPort> redirecting = ports.stream().filter(SwitchPort::redirects).toList();
    if (redirecting.isEmpty()) {
      ports.stream()
          .filter(port -> port.acs() == null)
          .findFirst()
          .ifPresent(port ->
              result.cannotClear(
                  DEVICE, "the ACS of the PCIe port " + port.address() + " cannot be read"));
    } else if (bus.devices().stream().anyMatch(PciDevice::isPassedThrough)) {
      raise(
          result,
          Severity.INFO,
          redirecting,
          "Nothing, while this node passes devices to virtual machines: ACS keeps them apart.");
    } else if (redirecting.stream().allMatch(SwitchPort::exemptsTranslated)) {
      raise(
          result,
          Severity.INFO,
          redirecting,
          "Nothing, if the adapters use ATS, because these ports let translated requests through."
              + " 'lspci -vvv -s ADAPTER' then shows 'ATSCtl: Enable+'.");
    } else {
      raise(result, Severity.DEGRADED, redirecting, advice(redirecting));
    }
  }

  private static void raise(
      CheckResult result, Severity severity, List<SwitchPort> ports, String advice) {
    result.raise(
        FindingKind.ACS_REDIRECT,
        severity,
        DEVICE,
        "ACS sends the traffic between GPUs and their peers through the processor, at "
            + Texts.count(ports.size(), "PCIe switch port")
            + ": "
            + ports.stream()
                .map(port -> port.address() + " (above " + port.devices().getFirst() + ")")
                .collect(joining(", ")),
        advice);
  }

  private static String advice(List<SwitchPort> ports) {
    return "When the node is idle, run: for p in "
        + ports.stream().limit(MOST_PORTS_NAMED).map(SwitchPort::address).collect(joining(" "))
        + "; do setpci -s $p ECAP_ACS+6.w=0:c; done. That lasts until a reboot. To keep it, turn"
        + " ACS off in the BIOS, or boot with 'pci=disable_acs_redir="
        + ports.stream()
            .map(port -> "pci:" + port.id())
            .distinct()
            .limit(MOST_MODELS_NAMED)
            .collect(joining(";"))
        + "'.";
  }
}
