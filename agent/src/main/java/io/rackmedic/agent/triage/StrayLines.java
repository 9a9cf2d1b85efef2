package io.rackmedic.agent.triage;

import io.rackmedic.agent.log.SavedLine;
import io.rackmedic.core.text.Texts;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Watches the lines that no reader knows, so that a harmless line does not vouch for them. */
final class StrayLines {
  private static final int MOST_EXAMINED = 5_000;
  private static final int FEWEST_THAT_MATTER = 10;

  /** What a logger put a time before is a part of the system's log, in which errors are routine. */
  private static final Pattern STAMPED =
      Pattern.compile(
          "^.{0,80}?(?:\\d\\d:\\d\\d:\\d\\d|\\[ *\\+?\\d+\\.\\d{6}|\\d,\\d+,\\d+,[-c+])"
              + "|^[\\s>]*+(?:[{\"]|<\\d+>|_*[A-Z_]+=|-- )");

  private static final Pattern ERROR =
      Pattern.compile(
          "(?i)(?<!no |0 )(?:error|exception)(?::| \\d)|\\b(?:failed|fatal|unable"
              + " to|traceback|segmentation fault|timed out)\\b(?![+-])|ERR!");
  private static final Pattern WORDS = Pattern.compile("\\w\\W+\\w");

  private int examined;
  private long known;
  private long stray;
  private long bareKernelLines;
  private @Nullable String firstError;

  void takeKnown() {
    known++;
  }

  void takeKernels(String line) {
    known++;
    if (bareKernelLines < FEWEST_THAT_MATTER
        && known < MOST_EXAMINED
        && !STAMPED.matcher(line).find()) {
      bareKernelLines++;
    }
  }

  void take(long number, String line) {
    if (examined >= MOST_EXAMINED) {
      return;
    }
    examined++;
    String start = Texts.clip(line, 400);
    if (STAMPED.matcher(start).find()) {
      known++;
    } else if (SavedLine.looksLikeKernelLog(start)) {
      takeKernels(start);
    } else if (WORDS.matcher(start).find()) {
      stray++;
      if (firstError == null && ERROR.matcher(start).find()) {
        firstError = "line " + number + " ('" + Texts.clip(start.strip(), 160) + "')";
      }
    }
  }

  /**
   * Why the text as a whole cannot be called healthy.
   *
   * @param onlyKernel whether nothing but kernel lines was judged
   */
  Optional<String> doubt(boolean onlyKernel) {
    // With no times, as from 'dmesg -t', any line may be the kernel's.
    if (bareKernelLines >= FEWEST_THAT_MATTER) {
      return Optional.empty();
    }
    if (firstError != null) {
      return Optional.of(firstError + " looks like an error, and triage does not know it");
    }
    return onlyKernel && stray >= FEWEST_THAT_MATTER && stray > 2 * known
        ? Optional.of("most of the text is no kernel log, and was not judged")
        : Optional.empty();
  }
}
