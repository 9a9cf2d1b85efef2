package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.sense.CheckResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the table of {@code dcgmi diag}, in which the reasons follow a test's result. */
final class DcgmTable implements OutputReader {
  private static final Pattern ROW = Pattern.compile("\\|([^|]{0,60})\\| ?([^|]{0,200})\\|");
  private static final Pattern STATUS =
      Pattern.compile(
          "(?:GPU ?(\\d{1,2}): )?((?:Pass|Fail|Warn|Skip)(?: - (?:All|GPUs?: ?([\\d, ]+)).*)?)");
  private static final int LONGEST_MESSAGE = 2000;

  private final DcgmResults results = new DcgmResults();
  private final StringBuilder message = new StringBuilder();
  private String test = "";
  private String status = "";
  private @Nullable String gpu;
  private boolean inInfo;
  private boolean isDcgm;

  @Override
  public boolean take(String line) {
    isDcgm |=
        line.matches(
            ".*--  (?:Metadata|Deployment|Integration|Hardware|Stress)  --.*|\\| Diagnostic .*");
    Matcher row = ROW.matcher(line);
    if (!row.matches()) {
      return line.startsWith("+-") || line.startsWith("|-") || line.startsWith("+=");
    }
    String name = row.group(1).strip();
    String value = row.group(2).strip();
    Matcher result = STATUS.matcher(value);
    if (name.startsWith("GPU Device IDs")) {
      results.takeDeviceIds(value);
    } else if (result.matches()) {
      isDcgm |= result.group(1) != null || value.contains(" - ");
      // Version 3 lists the GPUs that passed below those that failed, and the reasons after both.
      if (!name.isEmpty() || !value.startsWith("Pass - ")) {
        endResult();
        test = name.isEmpty() ? test : name;
        status = result.group(2);
        gpu = result.group(1) != null ? result.group(1) : result.group(3);
      }
    } else {
      inInfo = name.isEmpty() ? inInfo : !name.startsWith("Warning") && !name.startsWith("Error");
      if (!inInfo && message.length() < LONGEST_MESSAGE) {
        message.append(message.isEmpty() ? "" : " ").append(value);
      }
    }
    return true;
  }

  private void endResult() {
    results.take(test, gpu == null ? null : gpu.strip(), status, message.toString());
    message.setLength(0);
    inInfo = false;
  }

  @Override
  public boolean judge(CheckResult result) {
    endResult();
    return isDcgm && results.judge(result);
  }
}
