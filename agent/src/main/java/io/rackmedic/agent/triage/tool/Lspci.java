package io.rackmedic.agent.triage.tool;

import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.pci.GpuAdvice;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges the GPUs, adapters and PCIe switches in the output of {@code lspci -vv}. */
final class Lspci implements OutputReader {
  private static final Pattern DEVICE =
      Pattern.compile("(" + BusAddress.FORM + ") ([A-Z3][^:]{2,60}: .{1,300})");
  private static final Pattern DETAIL =
      Pattern.compile("(?!\\w*Error:)[A-Z][\\w -]{1,30}:\\s.*|.*\\w[+-](?:[ ,].*)?");
  private static final int MOST_LISTED = 512;

  private final Map<String, ListedDevice> devices = new LinkedHashMap<>();
  private ListedDevice device = new ListedDevice(ListedDevice.UNNAMED, "");

  Lspci() {
    devices.put(device.address, device);
  }

  @Override
  public boolean take(String line) {
    Matcher heading = DEVICE.matcher(line);
    if (!heading.matches()) {
      device.take(line);
      return DETAIL.matcher(line).matches();
    }
    device = new ListedDevice(BusAddress.of(heading.group(1)), heading.group(2));
    if (device.isGpu()
        || device.isAdapter()
        || device.isBridge()
        || device.title.contains("NVIDIA")) {
      if (devices.size() < MOST_LISTED) {
        devices.put(device.address, device);
      }
    }
    return true;
  }

  @Override
  public boolean judge(CheckResult result) {
    List<ListedDevice> cards =
        devices.values().stream().filter(each -> each.isGpu() || each.isAdapter()).toList();
    cards.forEach(card -> judgeCard(card, result));
    judgeAcs(cards, result);
    ListedDevice unnamed = requireNonNull(devices.get(ListedDevice.UNNAMED));
    if (unnamed.downgraded) {
      result.cannotTell(
          null,
          "a PCIe link is narrower than it can be, but the text does not say whose; give triage all"
              + " of 'sudo lspci -vv'");
    }
    if (devices.size() == MOST_LISTED) {
      result.cannotTell(null, "only the first " + MOST_LISTED + " PCI devices were judged");
    }
    return !cards.isEmpty()
        || unnamed.lanes > 0
        || devices.values().stream().anyMatch(each -> each.showsAcs);
  }

  private void judgeCard(ListedDevice card, CheckResult result) {
    if (card.isGone()) {
      result.raise(
          card.isGpu() ? FindingKind.GPU_LOST : FindingKind.HCA_MISSING,
          Severity.FAILED,
          card.address,
          "it no longer answers on the bus: " + card.title,
          card.isGpu() ? GpuAdvice.LOST : PcieLinkCheck.ADVICE);
      return;
    }
    // A virtual function has no link of its own.
    if (!card.downgraded || card.lanes == 0) {
      return;
    }
    int slot =
        devices.values().stream()
            .filter(bridge -> bridge.isSlotOf(card))
            .mapToInt(bridge -> bridge.mostLanes)
            .max()
            .orElse(0);
    if (slot == 0 || card.isDisplayCard()) {
      narrowInUnknownSlot(card.address, card.lanes, card.mostLanes, !card.isDisplayCard(), result);
    } else if (card.lanes < slot) {
      raiseNarrow(card.address, card.lanes, "card and slot allow more", result);
    }
  }

  /**
   * Many slots have half of a card's lanes, but no server's has fewer.
   *
   * @param keepsWidth false for a card that narrows its link to save power
   */
  static void narrowInUnknownSlot(
      String card, long lanes, long mostLanes, boolean keepsWidth, CheckResult result) {
    if (keepsWidth && 2 * lanes < mostLanes) {
      raiseNarrow(card, lanes, "the card allows x" + mostLanes, result);
    } else {
      result.cannotTell(
          card,
          "the PCIe link of "
              + card
              + " is only x"
              + lanes
              + ", which its slot or power saving may explain; run 'rackmedic check' on the node");
    }
  }

  private static void raiseNarrow(String card, long lanes, String though, CheckResult result) {
    result.raise(
        FindingKind.PCIE_NARROW,
        Severity.DEGRADED,
        card,
        "its PCIe link is x" + lanes + ", though " + though,
        PcieLinkCheck.ADVICE);
  }

  /** Traffic through a root port reaches the processor anyway. */
  private void judgeAcs(List<ListedDevice> cards, CheckResult result) {
    List<ListedDevice> ports =
        devices.values().stream()
            .filter(port ->
                port.redirects && !port.isRootPort && (port.isBridge() || port.title.isEmpty()))
            .toList();
    List<String> aboveGpus =
        ports.stream()
            .filter(port -> cards.stream().anyMatch(card -> card.isGpu() && port.isAbove(card)))
            .map(port -> port.address)
            .toList();
    if (!aboveGpus.isEmpty()) {
      result.raise(
          FindingKind.ACS_REDIRECT,
          Severity.DEGRADED,
          ListedDevice.UNNAMED,
          "ACS sends the GPUs' traffic through the processor, at " + String.join(", ", aboveGpus),
          "Unless the node passes devices to virtual machines, turn ACS off in the BIOS."
              + " 'rackmedic check' on the node gives a command that does it until the next boot.");
    } else if (!ports.isEmpty()
        && cards.stream()
            .noneMatch(card ->
                card.isGpu()
                    && devices.values().stream().anyMatch(bridge -> bridge.isSlotOf(card)))) {
      result.cannotTell(
          null,
          "ACS is on, but the text does not show whether at a switch above a GPU; give triage all"
              + " of 'sudo lspci -vv'");
    }
  }
}
