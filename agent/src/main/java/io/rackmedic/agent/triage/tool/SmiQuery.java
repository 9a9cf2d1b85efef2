package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.sense.CheckResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code nvidia-smi -q}, as text or XML. Pastes lose their indentation, so a field belongs to
 * the latest heading.
 */
final class SmiQuery implements OutputReader {
  private static final Pattern GPU = Pattern.compile("GPU (" + BusAddress.FORM + ")");
  private static final Pattern HEADING = Pattern.compile("[A-Za-z][\\w. ()-]{1,50}");
  private static final Pattern FIELD = Pattern.compile("([A-Za-z][^:]{0,60}) : ?(.*)");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,15}");
  private static final Set<String> SUBHEADINGS = Set.of("single bit", "double bit", "health");
  private static final Map<String, Long> SLOWDOWNS =
      Map.of(
          "hw slowdown", 0x8L,
          "sw thermal slowdown", 0x20L,
          "hw thermal slowdown", 0x40L,
          "hw power brake slowdown", 0x80L);

  // In the order of NVML's numbers.
  private static final List<String> RECOVERY_ACTIONS =
      List.of("none", "reset", "reboot", "drain p2p", "drain and reset", "recover imex domain");
  private static final List<String> FABRIC_STATES =
      List.of("n/a", "not started", "in progress", "completed");
  private static final List<String> FABRIC_HEALTH =
      List.of("n/a", "healthy", "unhealthy", "limited capacity");

  private final Map<String, SavedGpu> gpus = new LinkedHashMap<>();
  private SavedGpu gpu = SavedGpu.next(gpus, SavedGpu.UNNAMED);
  private @Nullable SmiXml xml;
  private String heading = "";
  private String subheading = "";

  @Override
  public boolean take(String line) {
    if (line.startsWith("<") && line.endsWith(">")) {
      xml = xml == null ? new SmiXml() : xml;
      xml.asText(line).forEach(this::takeText);
      return true;
    }
    return takeText(line) || line.contains("NVSMI LOG");
  }

  private boolean takeText(String line) {
    Matcher address = GPU.matcher(line);
    if (address.matches()) {
      gpu = SavedGpu.next(gpus, BusAddress.of(address.group(1)));
      heading = "";
      return true;
    }
    String lower = line.toLowerCase(Locale.ROOT);
    Matcher field = FIELD.matcher(lower);
    if (field.matches()) {
      takeField(field.group(1).strip(), field.group(2).strip());
      return true;
    }
    if (!HEADING.matcher(line).matches()) {
      return false;
    }
    subheading = lower;
    heading = SUBHEADINGS.contains(lower) ? heading : lower;
    // Any short sentence looks like a heading, so only one that could pass for an error is claimed.
    return lower.equals("ecc errors")
        || lower.equals("fabric")
        || lower.equals("remapped rows")
        || lower.equals("retired pages")
        || lower.startsWith("clocks ");
  }

  private void takeField(String name, String value) {
    if (value.contains("requires reset")) {
      gpu.set(NvmlValue.RECOVERY_ACTION, RECOVERY_ACTIONS.indexOf("reset"));
    } else if (value.contains("unknown error")
        || value.contains("gpu is lost")
        || value.equals("err!")) {
      // Some drivers cannot give this one for any GPU.
      gpu.addErrors(name.equals("addressing mode") ? 0 : 1);
    } else if (SLOWDOWNS.containsKey(name) && value.endsWith("active")) {
      gpu.addBits(NvmlValue.CLOCK_EVENT_REASONS, value.equals("active") ? SLOWDOWNS.get(name) : 0);
    } else if (!value.equals("n/a")) {
      takeAnywhere(name, value);
      takeUnderHeading(name, value);
    }
  }

  private void takeAnywhere(String name, String value) {
    switch (name) {
      case "remapping failure occurred" -> flag(NvmlValue.REMAP_FAILED, value);
      case "sram threshold exceeded" -> flag(NvmlValue.SRAM_THRESHOLD_EXCEEDED, value);
      case "pending page blacklist" -> flag(NvmlValue.RETIREMENT_PENDING, value);
      case "gpu recovery action" ->
          choice(
              NvmlValue.RECOVERY_ACTION,
              RECOVERY_ACTIONS,
              "none",
              value.replaceFirst("^(?:gpu|node) ", ""));
      default -> {}
    }
  }

  private void takeUnderHeading(String name, String value) {
    switch (heading + "/" + name) {
      case "remapped rows/pending" -> flag(NvmlValue.REMAP_PENDING, value);
      case "retired pages/pending" -> flag(NvmlValue.RETIREMENT_PENDING, value);
      case "retired pages/single bit ecc", "multiple single bit retirement/retired count" ->
          count(NvmlValue.PAGES_RETIRED_SINGLE_BIT, value);
      case "retired pages/double bit ecc", "double bit retirement/retired count" ->
          count(NvmlValue.PAGES_RETIRED_DOUBLE_BIT, value);
      case "link width/max" -> count(NvmlValue.PCIE_MAX_WIDTH, value);
      case "link width/current" -> count(NvmlValue.PCIE_WIDTH, value);
      case "utilization/gpu" -> count(NvmlValue.BUSY_PERCENT, value);
      case "fabric/state" -> choice(NvmlValue.FABRIC_STATE, FABRIC_STATES, "completed", value);
      case "fabric/summary" -> choice(NvmlValue.FABRIC_HEALTH, FABRIC_HEALTH, "healthy", value);
      case "fabric/status" ->
          gpu.setKeepingTrouble(NvmlValue.FABRIC_STATUS, value.contains("success") ? 0 : 1, 0);
      default -> {
        if (heading.equals("volatile")
            && (name.contains("uncorrectable")
                || (name.equals("total") && subheading.equals("double bit")))) {
          count(NvmlValue.ECC_UNCORRECTED, value);
        }
      }
    }
  }

  private void flag(NvmlValue reading, String value) {
    gpu.setKeepingTrouble(reading, value.equals("yes") || value.equals("1") ? 1 : 0, 0);
  }

  private void count(NvmlValue reading, String value) {
    Matcher number = NUMBER.matcher(value);
    if (number.lookingAt()) {
      gpu.add(reading, Long.parseLong(number.group()));
    }
  }

  private void choice(NvmlValue reading, List<String> words, String sound, String value) {
    if (words.contains(value)) {
      gpu.setKeepingTrouble(reading, words.indexOf(value), words.indexOf(sound));
    }
  }

  @Override
  public boolean judge(CheckResult result) {
    return SavedGpu.judge(gpus.values(), result);
  }
}
