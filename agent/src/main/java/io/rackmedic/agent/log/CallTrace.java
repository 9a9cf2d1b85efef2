package io.rackmedic.agent.log;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gathers the modules in the call trace that follows an oops, a lock-up or a hung task. */
final class CallTrace {
  /** What each frame has, as in {@code os_acquire_mutex+0x31/0x40 [nvidia]}. */
  static final String FRAME_MARK = "+0x";

  private static final List<String> BEGINNINGS = List.of("Call Trace:", "Call trace:");
  private static final List<String> ENDS =
      List.of("</TASK>", "---[ end ", "------------[ cut here", "WARNING: CPU: ");
  static final List<String> STARTS = Stream.concat(BEGINNINGS.stream(), ENDS.stream()).toList();

  private static final int MAX_MODULES = 16;

  /** A slow serial console stretches one report over seconds. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  private static final Pattern MODULE = Pattern.compile("\\+0x[\\p{XDigit}/x]+ \\[(\\w{1,56})[] ]");

  private final LogLine head;
  private final Set<String> modules = new LinkedHashSet<>();
  private long lastSequence;
  private boolean begun;
  private boolean hasFrames;

  CallTrace(LogLine head) {
    this.head = head;
    this.lastSequence = head.sequence();
  }

  /** Takes the next message, and says whether the trace may go on after it. */
  boolean take(LogLine line) {
    String text = line.text();
    if (LogPattern.startsWithAny(text, ENDS)) {
      return false;
    }
    if (LogPattern.startsWithAny(text, BEGINNINGS)) {
      // A second trace is another task's.
      begun = !begun;
      return begun;
    }
    int mark = text.indexOf(FRAME_MARK);
    if (mark < 0) {
      return true;
    }
    int start = frameStart(text, mark);
    // NVIDIA's driver prints traces of its own, which belong to no head.
    if (text.startsWith("os_dump_stack", start) || (!hasFrames && isLongAfterHead(line))) {
      return false;
    }
    hasFrames = true;
    lastSequence = line.sequence();
    Matcher module = MODULE.matcher(text).region(mark, text.length());
    // The kernel puts a question mark before what is only left over on the stack.
    if (text.charAt(start) != '?' && module.lookingAt() && modules.size() < MAX_MODULES) {
      modules.add(module.group(1));
    }
    return true;
  }

  private boolean isLongAfterHead(LogLine line) {
    long at = line.atMillis().getAsLong();
    long headAt = head.atMillis().getAsLong();
    return at != 0 && headAt != 0 && Math.abs(at - headAt) > LONGEST_PAUSE.toMillis();
  }

  /** Where the frame with its mark at this place begins, its question mark included. */
  static int frameStart(String line, int mark) {
    int start = mark;
    while (start > 0
        && (Character.isJavaIdentifierPart(line.charAt(start - 1))
            || line.charAt(start - 1) == '.')) {
      start--;
    }
    return line.startsWith("? ", start - 2) ? start - 2 : start;
  }

  boolean hasFrames() {
    return hasFrames;
  }

  LogLine whole() {
    return new LogLine(
        head.text() + (modules.isEmpty() ? "" : " (in " + String.join(", ", modules) + ")"),
        lastSequence,
        head.atMillis(),
        null,
        Set.copyOf(modules));
  }
}
