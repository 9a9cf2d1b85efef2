package io.rackmedic.agent.log;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds where a message that the rules know begins in a saved line. Every line of a log comes here,
 * so it makes one pass, however many patterns there are.
 */
final class MessageStarts {
  /** What follows a start of one word, which could otherwise be a host's name or any other word. */
  private static final Pattern SUBJECT =
      Pattern.compile(
          "nvidia-(?:nvswitch\\w*|uvm): |[\\w-]+ \\p{XDigit}{4,8}:\\p{XDigit}{2}:|amdgpu:"
              + " |\\[drm[]:]|\\w+: (?:disagrees|Unknown symbol|version magic|no symbol)|PKCS#7|sd"
              + " \\d+:\\d|usb \\d+-\\d");

  private record Start(String text, boolean isOneWord) {}

  /** Starts are looked up by the five lowest bits of each of their first three characters. */
  private static final int KEY_LENGTH = 3;

  private static final int KEY_MASK = (1 << (5 * KEY_LENGTH)) - 1;
  private static final Start[][] BY_KEY = index();

  private MessageStarts() {}

  private static Start[][] index() {
    var table = new Start[KEY_MASK + 1][];
    Stream.of(
            LogCatalogue.patterns().stream().flatMap(pattern -> pattern.from().stream()).toList(),
            CallTrace.STARTS,
            LoggedDisks.STARTS,
            List.of(FirmwareRecords.START, CallTrace.FRAME_MARK))
        .flatMap(List::stream)
        .distinct()
        .map(text -> new Start(text, text.matches("[\\w#\\[-]+ ?")))
        .collect(Collectors.groupingBy(start -> keyAt(start.text(), 0)))
        .forEach((key, starts) -> table[key] = starts.toArray(Start[]::new));
    return table;
  }

  private static int keyAt(String text, int at) {
    return shift(shift(shift(0, text.charAt(at)), text.charAt(at + 1)), text.charAt(at + 2));
  }

  private static int shift(int key, char next) {
    return ((key << 5) | (next & 31)) & KEY_MASK;
  }

  /** Whether the line holds any start, even where no message begins. */
  static boolean mayBeIn(String line) {
    return candidate(line, 0) >= 0;
  }

  /**
   * The earliest place, so that text inside one message cannot pose as another; -1 if there is
   * none.
   */
  static int first(String line) {
    for (int at = candidate(line, 0); at >= 0; at = candidate(line, at + 1)) {
      if (line.startsWith(CallTrace.FRAME_MARK, at)) {
        if (at > 0 && Character.isJavaIdentifierPart(line.charAt(at - 1))) {
          return CallTrace.frameStart(line, at);
        }
      } else if ((at == 0 || !isInWord(line.charAt(at - 1))) && beginsAt(line, at)) {
        return at;
      }
    }
    return -1;
  }

  private static boolean isInWord(char character) {
    return Character.isLetterOrDigit(character) || character == '_';
  }

  static boolean beginsAt(String line, int at) {
    Start[] starts = at + KEY_LENGTH <= line.length() ? BY_KEY[keyAt(line, at)] : null;
    for (int i = 0; starts != null && i < starts.length; i++) {
      if (line.startsWith(starts[i].text(), at)
          && (!starts[i].isOneWord()
              || SUBJECT.matcher(line).region(at, line.length()).lookingAt())) {
        return true;
      }
    }
    return false;
  }

  private static int candidate(String line, int from) {
    int key = 0;
    for (int last = from; last < line.length(); last++) {
      key = shift(key, line.charAt(last));
      int at = last + 1 - KEY_LENGTH;
      Start[] starts = at < from ? null : BY_KEY[key];
      for (int i = 0; starts != null && i < starts.length; i++) {
        if (line.startsWith(starts[i].text(), at)) {
          return at;
        }
      }
    }
    return -1;
  }
}
