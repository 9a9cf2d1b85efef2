package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.nvidia.RecoveryAction;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads Xid and SXid messages in each form that drivers have printed, and classes their codes. */
final class Xids {
  static final int RECOVERY_CODE = 154;
  private static final int REMAP_FAILED_CODE = 64;
  static final String XID = "xid";
  private static final String SXID = "sxid";
  private static final String NON_FATAL = "-nonfatal";
  private static final String FATAL = "-fatal";
  private static final String RECOVERY = "xid-recovery-";

  // Anchored at the start: the process name and the text that follow are anyone's to choose.
  private static final Pattern HEAD =
      Pattern.compile(
          "(?:NVRM: +|nvidia-nvswitch\\w*: +S)Xid"
              + " +\\((?:PCI:)?(\\p{XDigit}{2,8}(?::\\p{XDigit}{2}){1,2})(\\.[0-7])?(?![:\\w])[^)]{0,40}\\):"
              + " *(\\d{1,6})\\b");

  /** Whatever a person has put in place of the address, or nothing. */
  private static final Pattern BLANKED_HEAD =
      Pattern.compile(
          "(?:NVRM: +|nvidia-nvswitch\\w*: +S)Xid\\b(?:[^,]{0,60}?(?:[)\\]>]:?|:(?= )))??"
              + " *(\\d{1,6})(?=,| |$)");

  private static final Pattern NEW_ACTION = Pattern.compile("\\bto 0x(\\p{XDigit}{1,2})\\b");
  private static final Pattern NON_FATAL_UNIT = Pattern.compile("\\bNonfatal +XC\\d");
  private static final Pattern REGISTERS =
      Pattern.compile("link \\d+ ?\\(0x(\\p{XDigit}{1,8})(, 0x0+){6}\\)");
  private static final long HARMLESS_BITS = 1L | 1L << 23 | 1L << 30;

  private record Entry(XidClass xidClass, String means) {}

  private final Map<Integer, Entry> xids;
  private final Map<Integer, Entry> sxids;
  private final LogSettings settings;

  Xids(Value catalogue, LogSettings settings) {
    this.xids = entries(catalogue.required("xids"));
    this.sxids = entries(catalogue.required("sxids"));
    this.settings = settings;
  }

  private static Map<Integer, Entry> entries(Value rows) {
    var entries = new HashMap<Integer, Entry>();
    for (Value row : rows.list()) {
      var entry =
          new Entry(row.required("class").word(XidClass.class), row.required("means").text());
      for (String range : Texts.words(row.required("codes").text())) {
        String[] ends = range.split("-", -1);
        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
            .forEach(code -> entries.put(code, entry));
      }
    }
    return entries;
  }

  /** Whether no other rule may look at the message. */
  static boolean isXid(String message) {
    return message.startsWith("NVRM: Xid")
        || (message.startsWith("nvidia-nvswitch") && message.contains(": SXid"));
  }

  static Optional<LogMatch> parse(String message) {
    Matcher head = HEAD.matcher(message);
    if (head.lookingAt()) {
      // An Xid's address has no function number.
      String device =
          head.group(1).toLowerCase(Locale.ROOT) + requireNonNullElse(head.group(2), ".0");
      return parse(message, device, head.group(3), head.end());
    }
    Matcher blanked = BLANKED_HEAD.matcher(message);
    return blanked.lookingAt()
        ? parse(message, KernelModule.NVIDIA.word(), blanked.group(1), blanked.end())
        : Optional.empty();
  }

  static boolean isOfSwitch(String id) {
    return id.startsWith(SXID);
  }

  private static Optional<LogMatch> parse(String message, String device, String number, int end) {
    int code = Integer.parseInt(number);
    String text = message.substring(end);
    return message.startsWith("NVRM")
        ? Optional.of(xid(device, code, text))
        : sxid(device, code, text);
  }

  private static LogMatch xid(String device, int code, String text) {
    if (code == RECOVERY_CODE) {
      List<Integer> actions =
          NEW_ACTION
              .matcher(text)
              .results()
              .map(action -> Integer.parseInt(action.group(1), 16))
              .toList();
      if (!actions.isEmpty()) {
        // The driver goes back to "none" only when the GPU has been recovered.
        return new LogMatch(
            RECOVERY + actions.getLast(),
            device,
            code,
            List.of(actions.getLast() == 0 ? XID : RECOVERY));
      }
    }
    boolean harmless =
        code == 74
            ? hasOnlyHarmlessBits(text)
            : code >= 144 && code <= 150 && NON_FATAL_UNIT.matcher(text).find();
    return new LogMatch(harmless ? XID + NON_FATAL : XID, device, code, List.of());
  }

  private static boolean hasOnlyHarmlessBits(String text) {
    Matcher registers = REGISTERS.matcher(text);
    long first = registers.find() ? Long.parseLong(registers.group(1), 16) : 0;
    return first != 0 && (first & ~HARMLESS_BITS) == 0;
  }

  private static Optional<LogMatch> sxid(String device, int code, String text) {
    // Two more lines repeat the number after each SXid.
    if (text.startsWith(", Severity") || text.startsWith(", Data")) {
      return Optional.empty();
    }
    return Optional.of(
        new LogMatch(
            SXID
                + (text.startsWith(", Non-fatal")
                    ? NON_FATAL
                    : text.startsWith(", Fatal") ? FATAL : ""),
            device,
            code,
            List.of()));
  }

  /** The site's override comes first, then what the line itself says, then the catalogue. */
  LogRule rule(String id, int code) {
    boolean isSwitch = isOfSwitch(id);
    Entry entry =
        (isSwitch ? sxids : xids)
            .getOrDefault(code, new Entry(XidClass.UNKNOWN, "not in the catalogue"));
    LogSettings.CodeOverride override =
        (isSwitch ? settings.sxids() : settings.xids())
            .reversed().stream()
                .filter(each -> each.code() == code)
                .findFirst()
                .orElse(new LogSettings.CodeOverride(code, null, 1, Duration.ZERO));
    if (id.startsWith(RECOVERY) && override.xidClass() == null) {
      RecoveryAction action =
          RecoveryAction.of(Numbers.parse(id.substring(RECOVERY.length())).orElse(-1L));
      return new LogRule(
          FindingKind.GPU_XID,
          action.severity(),
          action.means(),
          action.advice(),
          1,
          Duration.ZERO,
          LogRule.Until.NO_RECOVERY_NEEDED,
          Duration.ofMinutes(1),
          null,
          true,
          null,
          List.of(),
          action.needs());
    }
    XidClass chosen =
        override.xidClass() != null ? override.xidClass() : byText(id, entry.xidClass());
    return new LogRule(
        isSwitch ? FindingKind.NVSWITCH_SXID : FindingKind.GPU_XID,
        chosen.severity,
        entry.means(),
        chosen.advice,
        override.count(),
        override.window(),
        isSwitch && chosen == XidClass.REBOOT ? LogRule.Until.REBOOT : chosen.until,
        LogRule.DEFAULT_DURATION,
        null,
        chosen != XidClass.HARDWARE && chosen != XidClass.REBOOT && code != REMAP_FAILED_CODE,
        null,
        List.of(),
        chosen.needs());
  }

  private static XidClass byText(String id, XidClass listed) {
    if (listed == XidClass.REBOOT) {
      return listed;
    }
    return id.endsWith(NON_FATAL) ? XidClass.INFO : id.endsWith(FATAL) ? XidClass.LINK : listed;
  }
}
