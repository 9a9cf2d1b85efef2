package io.rackmedic.agent.pci;

import io.rackmedic.agent.host.HostFiles;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The speed of a device's PCIe link, in generations: 5 is 32 GT/s.
 *
 * @param card the most that the device can do
 * @param slot the most that the port above it can do, or 0 if that is not known
 */
public record PcieSpeed(int current, int card, int slot) {
  private static final List<String> GIGATRANSFERS = List.of("2.5", "5", "8", "16", "32", "64");
  // What is left of each lane after the encoding.
  private static final List<Double> GIGABITS = List.of(2.0, 4.0, 7.88, 15.75, 31.5, 60.5);

  /**
   * Empty for a link that is dead or hidden.
   *
   * @param earlier its last reading, which is kept while the link stays at full speed
   */
  public static Optional<PcieSpeed> read(
      HostFiles files, String address, @Nullable PcieSpeed earlier) {
    String home = PciBus.DEVICES + address + "/";
    int current = generation(files, home + "current_link_speed");
    if (current == 0) {
      return Optional.empty();
    }
    if (earlier != null && earlier.current == current && !earlier.isSlow()) {
      return Optional.of(earlier);
    }
    int card = generation(files, home + "max_link_speed");
    return card == 0
        ? Optional.empty()
        : Optional.of(new PcieSpeed(current, card, generation(files, home + "../max_link_speed")));
  }

  /** Kernels print "8.0 GT/s PCIe", "8.0 GT/s" or "8 GT/s", and "Unknown". */
  private static int generation(HostFiles files, String file) {
    return GIGATRANSFERS.indexOf(files.value(file).orElse("").replaceFirst("(\\.0)? GT/s.*", ""))
        + 1;
  }

  /** As in {@code Gen5 (32 GT/s)}. */
  public static String name(int generation) {
    return "Gen" + generation + " (" + GIGATRANSFERS.get(generation - 1) + " GT/s)";
  }

  public boolean knowsSlot() {
    return slot > 0;
  }

  /** The most that both ends can do. A guest's made-up slot may claim less than the link does. */
  public int possible() {
    return Math.max(current, knowsSlot() ? Math.min(card, slot) : card);
  }

  public boolean isSlow() {
    return current < possible();
  }

  /** What a link of this width carries in each direction. */
  public double gigabits(int lanes) {
    return GIGABITS.get(current - 1) * lanes;
  }

  /** As in {@code Gen3 (8 GT/s), though card and slot allow Gen5 (32 GT/s)}. */
  public String describe() {
    return name(current)
        + (knowsSlot() ? ", though card and slot allow " : ", though the card allows ")
        + name(possible());
  }

  /** What to do about a slow link. */
  public String advice() {
    return "Set the slot's link speed to Auto or Gen"
        + possible()
        + " in the BIOS. If it is so already, power-cycle the node when it is next idle. If that"
        + " does not help, reseat the card and check its riser.";
  }
}
