package io.rackmedic.core.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Suggests what a misspelt word was meant to be. */
public final class Spelling {
  private Spelling() {}

  /** A sentence that names the nearest choice, or all of them when none is near. */
  public static String hint(String word, Collection<String> choices) {
    String typed = fold(Texts.clip(word, 100));
    return choices.stream()
        .min(Comparator.comparingInt(choice -> distance(typed, fold(choice))))
        .filter(choice -> distance(typed, fold(choice)) <= Math.max(2, typed.length() / 3))
        .or(() ->
            choices.stream()
                .filter(choice -> typed.length() > 3 && fold(choice).startsWith(typed))
                .findFirst())
        .map(choice -> "Did you mean '" + choice + "'?")
        .orElseGet(() -> "Choose from: " + String.join(", ", choices) + ".");
  }

  /** Whether two words differ by no more than a slip of the fingers. */
  public static boolean isSlipFor(String typed, String meant) {
    return typed.length() < 100 && distance(fold(typed), fold(meant)) <= 2;
  }

  private static String fold(String word) {
    return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }

  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
