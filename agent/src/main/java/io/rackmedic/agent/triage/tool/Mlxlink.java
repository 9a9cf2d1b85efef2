package io.rackmedic.agent.triage.tool;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.cable.CableRules;
import io.rackmedic.agent.cable.LinkReading;
import io.rackmedic.agent.cable.MlxlinkOutput;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds each answer of mlxlink in the text, and judges it by the rules for a running node. */
final class Mlxlink implements OutputReader {
  private static final String OPERATIONAL = "Operational Info";
  private static final Pattern SECTION =
      Pattern.compile(
          "\"?(?:(?:Operational|Module|Troubleshooting|Physical Counters and BER) Info)");
  private static final Pattern COMMAND =
      Pattern.compile("m(?:lx|st)link .{0,99}?(?:-d|--device) ([\\w/:.-]{1,64})");
  private static final Pattern STATE = Pattern.compile("\\bState\"? *: *\"?([\\w -]{1,40})");
  private static final Pattern DOWN = Pattern.compile("(?i)disable|polling|down|close port");
  private static final Pattern RAW_RATIO =
      Pattern.compile("Raw Physical BER\"? *: *\"?(\\d{1,3}E-\\d{1,3})");
  private static final int MOST_CHARACTERS = 1 << 15;

  /** Below this, the firmware's complaint about the signal is known to be a false alarm. */
  private static final double POOR_RAW_RATIO = 1e-7;

  private final CheckResult judged = new CheckResult("mlxlink");
  private final StringBuilder text = new StringBuilder();
  private @Nullable JsonMembers json;
  private @Nullable String device;
  private int answers;

  @Override
  public boolean take(String line) {
    Matcher section = SECTION.matcher(line);
    Matcher command = COMMAND.matcher(line);
    if (json != null) {
      addJson(json, line);
    } else if (command.find()) {
      endAnswer();
      device = command.group(1);
    } else if (section.find()) {
      if (text.indexOf(section.group()) >= 0) {
        endAnswer();
      }
      if (section.group().startsWith("\"")) {
        json = new JsonMembers();
        addJson(json, line.substring(section.start()));
      } else {
        addText(section.group());
      }
    } else if (!text.isEmpty() && line.contains(" : ")) {
      addText(line);
    } else {
      return false;
    }
    return true;
  }

  private void addText(String line) {
    if (text.length() < MOST_CHARACTERS) {
      text.append(line).append('\n');
    }
  }

  private void addJson(JsonMembers members, String line) {
    if (members.add(line)) {
      endAnswer();
    }
  }

  private void endAnswer() {
    String answer =
        json == null ? text.toString() : "{\"result\":{\"output\":" + json.text() + "}}";
    json = null;
    text.setLength(0);
    if (answer.isEmpty()) {
      return;
    }
    if (++answers <= MOST_DEVICES) {
      judgeAnswer(requireNonNullElse(device, "link " + answers), answer);
    }
    device = null;
  }

  private void judgeAnswer(String port, String answer) {
    LinkReading link = MlxlinkOutput.parse(answer).orElse(null);
    if (link == null) {
      judged.cannotTell(
          port, "mlxlink's answer for " + port + " is cut short, or lacks its " + OPERATIONAL);
      link = MlxlinkOutput.parse(OPERATIONAL + "\nState : Active\n" + answer).orElse(null);
    }
    if (link == null) {
      return;
    }
    if (!link.linkUp()) {
      judgeState(port, first(STATE, answer).orElse("").strip());
      return;
    }
    for (Finding finding : CableRules.judge(port, link)) {
      judged.raise(finding);
      if (finding.is(FindingKind.CABLE_ERRORS)) {
        judged.cannotTell(
            port, "one reading cannot show whether the errors of " + port + " still rise");
      }
    }
    first(RAW_RATIO, answer)
        .filter(ratio ->
            answer.contains("Bad signal integrity") && Double.parseDouble(ratio) >= POOR_RAW_RATIO)
        .ifPresent(ratio ->
            judged.raise(
                FindingKind.CABLE_ERRORS,
                Severity.DEGRADED,
                port,
                "the firmware reports bad signal integrity, at a raw bit error ratio of " + ratio,
                "Clean and reseat the cable at both ends, or replace it."));
  }

  private void judgeState(String port, String state) {
    String evidence = "mlxlink gives the state of " + port + " as '" + state + "'";
    if (DOWN.matcher(state).find()) {
      judged.raise(
          FindingKind.PORT_DOWN,
          Severity.DEGRADED,
          port,
          evidence,
          "Check the cable and the switch port, unless this port is a spare.");
    } else {
      judged.cannotTell(port, evidence + ", which triage does not know");
    }
  }

  private static Optional<String> first(Pattern field, String answer) {
    return field.matcher(answer).results().findFirst().map(found -> found.group(1));
  }

  @Override
  public boolean judge(CheckResult result) {
    endAnswer();
    judged.findings().forEach(result::raise);
    judged.blindSpots().forEach(result::cannotTell);
    if (answers > MOST_DEVICES) {
      result.cannotTell(null, "only mlxlink's first " + MOST_DEVICES + " answers were judged");
    }
    return answers > 0;
  }
}
