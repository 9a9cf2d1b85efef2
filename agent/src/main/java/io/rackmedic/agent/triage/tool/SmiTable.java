package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.sense.CheckResult;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads nvidia-smi's table, in which each GPU has a row of two or three lines. */
final class SmiTable implements OutputReader {
  private static final Pattern FIRST_LINE =
      Pattern.compile("\\| *(" + BusAddress.FORM + ") [^|]*+\\| *([^|\\s]*+)");
  private static final Pattern ERROR = Pattern.compile("ERR!|Unknown Error");

  private final Map<String, SavedGpu> gpus = new LinkedHashMap<>();
  private @Nullable SavedGpu gpu;

  @Override
  public boolean take(String line) {
    if (!line.startsWith("|")) {
      gpu = line.isEmpty() ? gpu : null;
      return line.startsWith("+-");
    }
    Matcher first = FIRST_LINE.matcher(line);
    int errors = (int) ERROR.matcher(line).results().count();
    if (first.find()) {
      gpu = SavedGpu.next(gpus, BusAddress.of(first.group(1)));
      gpu.set(NvmlValue.ECC_UNCORRECTED, Numbers.parse(first.group(2)).orElse(0L));
    } else if (gpu == null && line.contains("ERR!")) {
      gpu = SavedGpu.next(gpus, SavedGpu.UNNAMED);
    }
    if (gpu != null) {
      gpu.addErrors(errors);
    }
    return true;
  }

  @Override
  public boolean judge(CheckResult result) {
    return SavedGpu.judge(gpus.values(), result);
  }
}
