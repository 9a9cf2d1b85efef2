package io.rackmedic.core.text;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps foreign text short and harmless. */
public final class Texts {
  private Texts() {}

  /** Cuts text to at most {@code limit} characters, and marks the cut. */
  public static String clip(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = limit - 3;
    if (Character.isHighSurrogate(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(0, end) + "...";
  }

  /** One line that cannot move a terminal's cursor, reorder its text or forge a log entry. */
  public static String printable(String text) {
    if (isPlainAscii(text)) {
      return text;
    }
    var line = new StringBuilder(text.length());
    text.codePoints()
        .forEach(point -> {
          switch (Character.getType(point)) {
            case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                line.append(Character.isWhitespace(point) ? ' ' : '?');
            case Character.FORMAT, Character.SURROGATE -> line.append('?');
            default -> line.appendCodePoint(point);
          }
        });
    return line.toString();
  }

  /** Whether it has nothing but blanks and the visible characters of ASCII. */
  public static boolean isPlainAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  /** The blank-separated words of a line. */
  public static List<String> words(String line) {
    String stripped = line.strip();
    return stripped.isEmpty() ? List.of() : List.of(stripped.split("\\s+", -1));
  }

  /** {@code 1 GPU}, {@code 8 GPUs}. */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** As in {@code 7 x H100, 1 x A100}, or {@code none}. */
  public static String tally(Stream<String> descriptions) {
    Map<String, Long> counts =
        descriptions.collect(
            Collectors.groupingBy(text -> text, LinkedHashMap::new, Collectors.counting()));
    return counts.isEmpty()
        ? "none"
        : counts.entrySet().stream()
            .map(entry -> entry.getValue() + " x " + entry.getKey())
            .collect(joining(", "));
  }

  /** What went wrong, in the words of the innermost cause that has any. */
  public static String reason(Throwable error) {
    String reason = error.getClass().getSimpleName();
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      reason =
          switch (cause) {
            case NoSuchFileException _ -> "no such file or directory";
            case AccessDeniedException _ -> "permission denied";
            case FileAlreadyExistsException exists -> exists.getFile() + " is in the way";
            case TimeoutException _ -> requireNonNullElse(cause.getMessage(), "timed out");
            default -> requireNonNullElse(cause.getMessage(), reason);
          };
    }
    return reason;
  }
}
