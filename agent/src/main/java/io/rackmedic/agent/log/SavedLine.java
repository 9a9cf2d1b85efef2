package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.Decoding;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Month;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the kernel's own words in a line as people save it: behind timestamps, host names, quote
 * marks or JSON, and through colour codes.
 *
 * @param prefix what stands before them
 * @param host the one that the line itself names
 * @param fromUserSpace whether that shows that the kernel did not write them
 */
public record SavedLine(
    String message, String prefix, @Nullable String host, boolean fromUserSpace) {
  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "(?:([A-Z][a-z]{2}|\\d\\d)[ -]{1,2}(\\d{1,2})[ T])?(\\d\\d):(\\d\\d):(\\d\\d)");
  private static final Pattern SINCE_BOOT =
      Pattern.compile("\\[ *(\\d{1,10})\\.\\d{6}|,(\\d{1,9})\\d{6},");
  private static final Pattern COLOUR =
      Pattern.compile(
          "(?:\\e|\u241b|\\^\\[|#033|\\\\(?:e|033|x1[bB]|u001[bB]))\\[[0-9;]{0,20}[mK]");
  private static final String NOT_KERNEL_PRIORITY = "(?:[89]|[1-9]\\d{1,2})";
  private static final Pattern USER_PREFIX =
      Pattern.compile(
          "(?:^|[\\s>])"
              + NOT_KERNEL_PRIORITY
              + ",\\d+,\\d+,[^;]*;|^[\\s>]*<"
              + NOT_KERNEL_PRIORITY
              + ">|(?:^|\\s)(?:user|daemon) *[:.] ?[a-z]+ *:?\\s|\\S\\[\\d+]:"
              + " |\\d\\d:\\d\\d:\\d\\d\\S* \\S+ (?:root|unknown|sudo|logger):"
              + " |\\b(?:echo|printf|grep|logger) ");
  private static final Pattern KERNEL_FORM =
      Pattern.compile(
          String.join(
              "|",
              // dmesg: plain, -T (which Apache's log resembles), ISO, and -x.
              "\\[ *\\+?\\d+\\.\\d{6}(?: *<[ \\d.]+>)?](?! \\[?(?:INFO|WARN|ERROR|DEBUG)[A-Z]*[]"
                  + " ])",
              // The names of days and months are in any language.
              "\\[[^]\\s]{1,12} {1,3}[^]\\s]{1,12} {1,3}\\d?\\d \\d\\d:\\d\\d:\\d\\d \\d{4}]"
                  + " (?!\\[(?!drm|Hardware)[\\w:]*[A-Za-z])",
              "\\d\\d:\\d\\d:\\d\\d,\\d{6}[+-]\\d\\d",
              "(?:^|\\s)kern *[:.] ?[a-z]+",
              // Syslog, the journal, and raw kmsg.
              "(?:^[\\s>]*+|\\d\\d:\\d\\d:\\d\\d\\S*+ )(?:(?!kernel)\\S++ )?kernel(?:\\[0])?: ",
              "_TRANSPORT=kernel",
              "^[\\s>]*+\\d{1,3},\\d+,\\d+,[-c+][^;]*;",
              // With no prefix at all.
              "^[\\s>]*+(?:Linux version \\d|NVRM: |EDAC |(?:mce: |\\{\\d+})?\\[Hardware Error]: "
                  + "|(?:Memory cgroup o|O)ut of memory: Kill|oom-kill:constraint=|EXT4-fs |XFS \\("
                  + "|Lustre(?:Error)?: |nvme nvme\\d)",
              " invoked oom-killer: gfp_mask=|\\d]: segfault at \\p{XDigit}+ ip ",
              "^[\\s>]*+[\\w-]+ \\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d[: ]"));

  /** What ends a time or a tag, or an escaped line break. */
  private static final Pattern BEFORE_MESSAGE =
      Pattern.compile("\\.\\d{6}] |:\\d\\d \\d{4}] |kernel: |,-;|\\\\n");

  private static final List<String> PRIVATE = List.of("usb ", "nfs: ", "Lustre", "LNet");
  private static final int LONGEST_PREFIX = 300;

  private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

  /**
   * When it was written, near enough to tell a burst from a trickle; 0 if the line does not say.
   */
  long millis() {
    Matcher clock = TIME_OF_DAY.matcher(prefix);
    if (clock.find()) {
      long day =
          clock.group(1) == null ? 0 : firstDayOf(clock.group(1)) + Long.parseLong(clock.group(2));
      return Duration.ofDays(day)
          .plusHours(Long.parseLong(clock.group(3)))
          .plusMinutes(Long.parseLong(clock.group(4)))
          .plusSeconds(Long.parseLong(clock.group(5)))
          .toMillis();
    }
    Matcher boot = SINCE_BOOT.matcher(prefix);
    return boot.find()
        ? 1000 * Long.parseLong(requireNonNullElse(boot.group(1), boot.group(2)))
        : 0;
  }

  /**
   * As in a leap year, so that no two days become one. A month whose name is in another language
   * only differs from the others.
   */
  private static long firstDayOf(String month) {
    int number =
        Character.isDigit(month.charAt(0))
            ? Integer.parseInt(month)
            : Math.floorDiv(MONTHS.indexOf(month), 3) + 1;
    return number >= 1 && number <= 12
        ? Month.of(number).firstDayOfYear(true)
        : 400 + Math.floorMod(month.hashCode(), 1000) * 31L;
  }

  /** Empty if the line holds nothing that the rules know. */
  public static Optional<SavedLine> find(String raw) {
    return inClean(clean(raw));
  }

  static Optional<SavedLine> inClean(String line) {
    if (line.indexOf('"') < 0) {
      return inText(line);
    }
    if (!MessageStarts.mayBeIn(line)) {
      return Optional.empty();
    }
    JsonLine json = JsonLine.of(line);
    String message = json.message().orElse(null);
    return message == null
        ? inText(line)
        : inText(message.replace('\n', ' '))
            .map(found ->
                new SavedLine(
                    found.message,
                    json.stamp(),
                    json.host().orElse(HostNames.in(line.substring(0, line.indexOf('"')))),
                    json.isFromUserSpace() || found.fromUserSpace));
  }

  /**
   * Whether a line may go into a masked capture: the rules know it, and it is not of a sort that
   * names a site's servers or serial numbers. No fault rests on those.
   */
  public static boolean isFitToShare(String raw) {
    return find(raw)
        .map(SavedLine::message)
        .filter(text -> text.contains("USB disconnect") || !LogPattern.startsWithAny(text, PRIVATE))
        .isPresent();
  }

  private static Optional<SavedLine> inText(String line) {
    int at = MessageStarts.first(line);
    if (at < 0) {
      return Optional.empty();
    }
    String prefix = line.substring(Math.max(0, at - LONGEST_PREFIX), at);
    return Optional.of(
        new SavedLine(
            line.substring(at).replace("#012", " ").replace("\\x0a", " ").strip(),
            prefix,
            HostNames.in(prefix),
            isUserPrefix(prefix)));
  }

  private static boolean isUserPrefix(String prefix) {
    // The usual prefixes are let through without the slow pattern.
    boolean plainDmesg =
        prefix.startsWith("[") && prefix.indexOf(']') == prefix.stripTrailing().length() - 1;
    boolean taggedKernel = prefix.contains(" kernel: ") && !prefix.contains("]: ");
    return !prefix.isEmpty()
        && !plainDmesg
        && !taggedKernel
        && USER_PREFIX.matcher(prefix.replace("kernel[0]: ", "")).find();
  }

  /** Whether a driver's next message follows in it, as when a log has lost its line breaks. */
  boolean runsOn() {
    return (message.contains("] ")
            || message.contains("kernel: ")
            || message.contains(",-;")
            || message.contains("\\n"))
        && BEFORE_MESSAGE
            .matcher(message)
            .results()
            .anyMatch(before -> MessageStarts.beginsAt(message, before.end()));
  }

  /** Whether the line has the look of a kernel log, whatever it is about. */
  public static boolean looksLikeKernelLog(String raw) {
    String line = clean(Texts.clip(raw, 2000));
    return KERNEL_FORM.matcher(line).find() || JsonLine.of(line).isFromKernel();
  }

  /** Without colour codes, byte-order marks and no-break spaces. */
  public static String clean(String line) {
    boolean coloured = line.indexOf('\033') >= 0 || line.contains("[0m") || line.contains("[m");
    return Decoding.tidy(coloured ? COLOUR.matcher(line).replaceAll("") : line);
  }
}
