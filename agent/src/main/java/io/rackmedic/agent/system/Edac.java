package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.text.Bounds;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel's counts of host memory errors, as Documentation/admin-guide/ras.rst lays them out.
 */
record Edac(HostFiles files) {
  static final String CONTROLLERS = "/sys/devices/system/edac/mc";

  private static final Pattern CONTROLLER = Pattern.compile("mc\\d+");
  private static final Pattern MODULE = Pattern.compile("(dimm|rank)\\d+");
  private static final Pattern ROW = Pattern.compile("csrow\\d+");
  private static final Pattern CHANNEL = Pattern.compile("(ch\\d+)_ce_count");

  /** Errors since the driver was loaded. */
  record Counts(long corrected, long uncorrected) {
    static final Counts NONE = new Counts(0, 0);

    Counts plus(Counts other) {
      return new Counts(corrected + other.corrected, uncorrected + other.uncorrected);
    }

    Counts beyond(Counts other) {
      return new Counts(
          Math.max(0, corrected - other.corrected), Math.max(0, uncorrected - other.uncorrected));
    }
  }

  static boolean isController(String name) {
    return CONTROLLER.matcher(name).matches();
  }

  List<String> controllers() throws IOException {
    return files.list(CONTROLLERS).stream().filter(Edac::isController).toList();
  }

  /** Empty if either count is unreadable. */
  Optional<Counts> total(String controller) {
    String home = CONTROLLERS + "/" + controller + "/";
    return count(home + "ce_count")
        .flatMap(corrected ->
            count(home + "ue_count").map(uncorrected -> new Counts(corrected, uncorrected)));
  }

  Optional<Duration> countingFor(String controller) {
    return count(CONTROLLERS + "/" + controller + "/seconds_since_reset").map(Duration::ofSeconds);
  }

  /**
   * The DIMMs that have errors, by label. What is left of the total, because the hardware named no
   * DIMM for it, goes by the controller's name.
   */
  Map<String, Counts> byDimm(String controller, Counts total) {
    var dimms = new TreeMap<String, Counts>();
    if (total.equals(Counts.NONE)) {
      return dimms;
    }
    List<String> entries = files.optionalList(CONTROLLERS + "/" + controller);
    for (String module : entries.stream().filter(MODULE.asMatchPredicate()).toList()) {
      String place = controller + "/" + module;
      String home = CONTROLLERS + "/" + place + "/dimm_";
      count(home + "ce_count")
          .map(corrected -> new Counts(corrected, count(home + "ue_count").orElse(0L)))
          .ifPresent(
              counts -> dimms.merge(label(home + "label").orElse(place), counts, Counts::plus));
    }
    // The rows count the same errors again. Before Linux 4.11 only they have counts.
    if (dimms.isEmpty()) {
      entries.stream()
          .filter(ROW.asMatchPredicate())
          .forEach(row -> addRow(controller + "/" + row, dimms));
    }
    dimms.put(controller, total.beyond(dimms.values().stream().reduce(Counts.NONE, Counts::plus)));
    dimms.values().removeIf(Counts.NONE::equals);
    return dimms;
  }

  /** A row counts its uncorrected errors over all of its channels. */
  private void addRow(String place, Map<String, Counts> dimms) {
    String home = CONTROLLERS + "/" + place + "/";
    var labels = new TreeSet<String>();
    Counts ofChannels = Counts.NONE;
    for (String file : files.optionalList(CONTROLLERS + "/" + place)) {
      Matcher channel = CHANNEL.matcher(file);
      if (channel.matches()) {
        String label =
            label(home + channel.group(1) + "_dimm_label").orElse(place + "/" + channel.group(1));
        var counts = new Counts(count(home + file).orElse(0L), 0);
        labels.add(label);
        dimms.merge(label, counts, Counts::plus);
        ofChannels = ofChannels.plus(counts);
      }
    }
    var ofRow =
        new Counts(count(home + "ce_count").orElse(0L), count(home + "ue_count").orElse(0L));
    String either = labels.isEmpty() ? place : Bounds.name(String.join(" or ", labels));
    dimms.merge(either, ofRow.beyond(ofChannels), Counts::plus);
  }

  private Optional<String> label(String path) {
    return files.value(path).map(Bounds::name);
  }

  /** The kernel's counters have 32 bits. */
  private Optional<Long> count(String path) {
    return files.number(path).filter(count -> count >= 0 && count <= 0xffffffffL);
  }
}
