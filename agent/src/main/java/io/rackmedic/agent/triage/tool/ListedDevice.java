package io.rackmedic.agent.triage.tool;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What lspci printed of one device. A width of 0 was not printed. */
final class ListedDevice {
  /** Of lines that were picked out with grep. */
  static final String UNNAMED = "pcie";

  private static final Pattern WIDTH = Pattern.compile("Width x(\\d{1,2})");
  private static final Pattern BUSES =
      Pattern.compile("secondary=(\\p{XDigit}{2}), subordinate=(\\p{XDigit}{2})");

  final String address;
  final String title;
  int mostLanes;
  int lanes;
  boolean downgraded;
  boolean showsAcs;
  boolean redirects;
  boolean isRootPort;
  private String firstBus = "";
  private String lastBus = "";

  ListedDevice(String address, String title) {
    this.address = address;
    this.title = title;
    isRootPort = title.contains("Root Port") || title.contains("GPP Bridge");
  }

  void take(String line) {
    Matcher width = WIDTH.matcher(line);
    Matcher buses = BUSES.matcher(line);
    if (line.startsWith("LnkCap:") && width.find()) {
      mostLanes = Integer.parseInt(width.group(1));
    } else if (line.startsWith("LnkSta:") && width.find()) {
      lanes = Integer.parseInt(width.group(1));
      downgraded |= line.startsWith(" (downgraded)", width.end()) || lanes < mostLanes;
    } else if (line.startsWith("ACSCtl:")) {
      showsAcs = true;
      // A port that lets translated requests through is set up for adapters that use ATS.
      redirects |=
          (line.contains("ReqRedir+") || line.contains("CmpltRedir+"))
              && !line.contains("DirectTrans+");
    } else if (line.startsWith("Bus:") && buses.find()) {
      firstBus = domain() + buses.group(1);
      lastBus = domain() + buses.group(2);
    } else if (line.startsWith("Capabilities:")) {
      isRootPort |= line.contains("Root Port");
    }
  }

  private String domain() {
    return address.substring(0, address.indexOf(':') + 1);
  }

  private String bus() {
    return address.substring(0, Math.max(0, address.lastIndexOf(':')));
  }

  boolean isSlotOf(ListedDevice device) {
    return !firstBus.isEmpty() && firstBus.equals(device.bus());
  }

  boolean isAbove(ListedDevice device) {
    return firstBus.compareTo(device.bus()) <= 0 && device.bus().compareTo(lastBus) <= 0;
  }

  boolean isBridge() {
    return title.startsWith("PCI bridge");
  }

  boolean isGpu() {
    return title.contains("NVIDIA") && (title.startsWith("3D") || isDisplayCard());
  }

  boolean isDisplayCard() {
    return title.startsWith("VGA");
  }

  boolean isAdapter() {
    return title.contains("Mellanox") && !isBridge();
  }

  /** Its configuration reads as all ones. */
  boolean isGone() {
    return title.contains("(rev ff)");
  }
}
