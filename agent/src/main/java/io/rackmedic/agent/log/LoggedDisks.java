package io.rackmedic.agent.log;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Learns from a log which disks are not the node's own: USB sticks, a BMC's virtual media and iSCSI
 * volumes. Only the log can tell, because sysfs forgets a disk that has been pulled.
 */
final class LoggedDisks {
  static final List<String> STARTS = List.of("scsi host", "sd ", "usb ");

  private static final int MAX_NAMES = 256;
  private static final Duration ERRORS_AFTER_UNPLUGGING = Duration.ofSeconds(60);

  /** Not loop, zram, CD and floppy devices, nor the network's such as nbd and rbd. */
  private static final Pattern LOCAL =
      Pattern.compile("(?:sd|vd|xvd)[a-z]+\\d*|nvme\\w+|md\\w+|dm-\\d+|pmem\\w+|bcache\\d+");

  private static final Pattern FOREIGN_HOST =
      Pattern.compile("scsi host(\\d{1,9}): (?:usb-storage|uas|iSCSI)");
  private static final Pattern ATTACHED =
      Pattern.compile("sd (\\d{1,9})[\\d:]+ \\[(sd[a-z]{1,4})] Attached SCSI (removable )?disk");

  private final Set<String> foreignHosts = new HashSet<>();
  private final Map<String, Boolean> foreignByDisk = new HashMap<>();
  private @Nullable LogLine unplugged;

  void take(LogLine line) {
    String message = line.text();
    if (message.startsWith("usb ") && message.contains("USB disconnect")) {
      unplugged = line;
    } else if (message.startsWith("scsi host") && foreignHosts.size() < MAX_NAMES) {
      Matcher host = FOREIGN_HOST.matcher(message);
      if (host.lookingAt()) {
        foreignHosts.add(host.group(1));
      }
    } else if (message.startsWith("sd ") && message.contains("Attached")) {
      Matcher disk = ATTACHED.matcher(message);
      if (disk.lookingAt()) {
        note(disk.group(2), disk.group(3) != null || foreignHosts.contains(disk.group(1)));
      }
    }
  }

  private void note(String disk, boolean foreign) {
    if (foreignByDisk.size() < MAX_NAMES || foreignByDisk.containsKey(disk)) {
      foreignByDisk.put(disk, foreign);
    }
  }

  /** Whether the block device that this line complains of is the node's own. */
  boolean isOwn(String blockDevice, LogLine line) {
    if (!blockDevice.startsWith("sd")) {
      return LOCAL.matcher(blockDevice).matches();
    }
    String disk = diskOf(blockDevice);
    // A log that lacks the disk's arrival may still show that it was pulled a moment ago.
    if (unplugged != null && !foreignByDisk.containsKey(disk)) {
      long since = line.atMillis().getAsLong() - unplugged.atMillis().getAsLong();
      unplugged = null;
      if (Math.abs(since) <= ERRORS_AFTER_UNPLUGGING.toMillis()) {
        note(disk, true);
      }
    }
    return !foreignByDisk.getOrDefault(disk, false);
  }

  /** {@code sdb} for {@code sdb1}. */
  static String diskOf(String scsiDevice) {
    int end = scsiDevice.length();
    while (end > 0 && Character.isDigit(scsiDevice.charAt(end - 1))) {
      end--;
    }
    return scsiDevice.substring(0, end);
  }
}
