package io.rackmedic.agent.log;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.Decoding;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the kernel's own words in a line as people save it: behind timestamps, host names, quote
 * marks or JSON, and through colour codes.
 *
 * @param prefix what stands before them
 * @param fromUserSpace whether that shows that the kernel did not write them
 */
public record SavedLine(String message, String prefix, boolean fromUserSpace) {
  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "(?:([A-Z][a-z]{2}|\\d\\d)[ -]{1,2}(\\d{1,2})[ T])?(\\d\\d):(\\d\\d):(\\d\\d)");
  private static final Pattern SINCE_BOOT =
      Pattern.compile("\\[ *(\\d{1,9})\\.\\d{6}|,(\\d{1,9})\\d{6},");
  private static final List<String> STARTS =
      List.of(
          "NVRM",
          "nvidia",
          "nv_peer_mem",
          "nouveau ",
          "amdgpu",
          "amdkcl",
          "[drm",
          "mlx",
          "pcieport ",
          "ib_",
          "rdma_",
          "Lockdown: ",
          "Loading of ",
          "PKCS#7");
  private static final Pattern SUBJECT =
      Pattern.compile(
          "NVRM: |nvidia-(?:nvswitch\\d*|uvm): |[\\w-]+ \\p{XDigit}{4,8}:\\p{XDigit}{2}:|amdgpu:"
              + " |\\[drm[]:]|\\w+: (?:disagrees|Unknown symbol|version magic|no symbol)|Lockdown:"
              + " |Loading of |PKCS#7");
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
              "\\[[A-Z][a-z]{2} [A-Z][a-z]{2} [ \\d]?\\d \\d\\d:\\d\\d:\\d\\d \\d{4}]"
                  + " (?!\\[(?!drm))",
              "\\d\\d:\\d\\d:\\d\\d,\\d{6}[+-]\\d\\d",
              "(?:^|\\s)kern *[:.] ?[a-z]+",
              // Syslog, the journal, and raw kmsg.
              "(?:^[\\s>]*+|\\d\\d:\\d\\d:\\d\\d\\S*+ )(?:(?!kernel)\\S++ )?kernel(?:\\[0])?: ",
              "_TRANSPORT=kernel",
              "^[\\s>]*+\\d{1,3},\\d+,\\d+,[-c+][^;]*;",
              // With no prefix at all.
              "^[\\s>]*+(?:Linux version \\d|NVRM: )",
              "^[\\s>]*+[\\w-]+ \\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d[: ]"));

  /** A driver's words after what ends a time or a tag, or after an escaped line break. */
  private static final Pattern FURTHER_MESSAGE =
      Pattern.compile("(?:\\d] |kernel: |,-;|\\\\n)(?:" + SUBJECT + ")");

  private static final int LONGEST_PREFIX = 300;

  /** The host that syslog says wrote it, or nothing. */
  String host() {
    int end = prefix.indexOf(" kernel: ");
    return end < 0 ? "" : prefix.substring(prefix.lastIndexOf(' ', end - 1) + 1, end);
  }

  /**
   * When it was written, near enough to tell a burst from a trickle; 0 if the line does not say.
   */
  long millis() {
    Matcher clock = TIME_OF_DAY.matcher(prefix);
    if (clock.find()) {
      // Months need only differ from each other.
      long day =
          clock.group(1) == null
              ? 0
              : Math.floorMod(clock.group(1).hashCode(), 1000) * 31L
                  + Long.parseLong(clock.group(2));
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

  /** Empty if the line is not from a driver that the rules know. */
  public static Optional<SavedLine> find(String raw) {
    if (!namesADriver(raw)) {
      return Optional.empty();
    }
    String line = clean(raw);
    JsonLine json = JsonLine.of(line);
    String message = json.message().orElse(null);
    return message == null
        ? inText(line)
        : inText(message.replace('\n', ' '))
            .map(found ->
                new SavedLine(found.message, "", json.isFromUserSpace() || found.fromUserSpace));
  }

  /** The earliest subject wins, so that text inside one message cannot pose as another. */
  private static Optional<SavedLine> inText(String line) {
    int[] starts = firstStarts(line);
    for (int at = nextStart(line, starts, 0); at >= 0; at = nextStart(line, starts, at + 1)) {
      boolean wordStart =
          at == 0
              || !(Character.isLetterOrDigit(line.charAt(at - 1)) || line.charAt(at - 1) == '_');
      if (wordStart
          && (line.startsWith("NVRM: ", at)
              || SUBJECT.matcher(line).region(at, line.length()).lookingAt())) {
        String prefix = line.substring(Math.max(0, at - LONGEST_PREFIX), at);
        return Optional.of(
            new SavedLine(
                line.substring(at).replace("#012", " ").replace("\\x0a", " ").strip(),
                prefix,
                isUserPrefix(prefix)));
      }
    }
    return Optional.empty();
  }

  private static boolean isUserPrefix(String prefix) {
    // The usual prefixes are let through without the slow pattern.
    boolean plainDmesg = prefix.startsWith("[") && prefix.indexOf(']') == prefix.length() - 2;
    boolean taggedKernel = prefix.contains(" kernel: ") && !prefix.contains("]: ");
    return !prefix.isEmpty()
        && !plainDmesg
        && !taggedKernel
        && USER_PREFIX.matcher(prefix.replace("kernel[0]: ", "")).find();
  }

  private static boolean namesADriver(String line) {
    for (String start : STARTS) {
      if (line.contains(start)) {
        return true;
      }
    }
    return false;
  }

  private static int[] firstStarts(String line) {
    int[] starts = new int[STARTS.size()];
    Arrays.setAll(starts, i -> line.indexOf(STARTS.get(i)));
    return starts;
  }

  /** Moves on only the places that lie behind, so that a long line is searched once. */
  private static int nextStart(String line, int[] starts, int from) {
    int first = -1;
    for (int i = 0; i < starts.length; i++) {
      if (starts[i] >= 0 && starts[i] < from) {
        starts[i] = line.indexOf(STARTS.get(i), from);
      }
      first = starts[i] >= 0 && (first < 0 || starts[i] < first) ? starts[i] : first;
    }
    return first;
  }

  /** Whether a driver's next message follows in it, as when a log has lost its line breaks. */
  boolean runsOn() {
    return (message.contains("] ")
            || message.contains("kernel: ")
            || message.contains(",-;")
            || message.contains("\\n"))
        && FURTHER_MESSAGE.matcher(message).find();
  }

  /** Whether the line has the look of a kernel log, whatever it is about. */
  static boolean looksLikeKernelLog(String raw) {
    String line = clean(Texts.clip(raw, 2000));
    return KERNEL_FORM.matcher(line).find() || JsonLine.of(line).isFromKernel();
  }

  static String clean(String line) {
    boolean coloured = line.indexOf('\033') >= 0 || line.contains("[0m") || line.contains("[m");
    return Decoding.tidy(coloured ? COLOUR.matcher(line).replaceAll("") : line);
  }
}
