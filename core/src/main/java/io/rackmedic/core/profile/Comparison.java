package io.rackmedic.core.profile;

import java.util.List;
import java.util.stream.Stream;

/** How a found value must stand to a wanted one. */
enum Comparison {
  AT_LEAST(">=", "≥"),
  AT_MOST("<=", "≤"),
  ABOVE(">", ">"),
  BELOW("<", "<"),
  EXACTLY("==", "=");

  private final String sign;
  private final String otherSign;

  Comparison(String sign, String otherSign) {
    this.sign = sign;
    this.otherSign = otherSign;
  }

  /** A comparison and the text that it is about. */
  record Term(Comparison comparison, String operand) {}

  /**
   * Reads terms such as {@code >= 535, < 580} or {@code 535+}.
   *
   * @param bare what a term with no sign means
   */
  static List<Term> parse(String text, Comparison bare) {
    return Stream.of(text.split(",(?=\\s*[<>=≤≥])", -1))
        .map(String::strip)
        .map(term -> {
          for (Comparison comparison : values()) {
            for (String sign : List.of(comparison.sign, comparison.otherSign)) {
              if (term.startsWith(sign)) {
                return new Term(comparison, term.substring(sign.length()).strip());
              }
            }
          }
          return term.endsWith("+")
              ? new Term(AT_LEAST, term.substring(0, term.length() - 1).strip())
              : new Term(bare, term);
        })
        .toList();
  }

  /** Whether it holds, given the sign of found less wanted. */
  boolean holds(int order) {
    return switch (this) {
      case AT_LEAST -> order >= 0;
      case AT_MOST -> order <= 0;
      case ABOVE -> order > 0;
      case BELOW -> order < 0;
      case EXACTLY -> order == 0;
    };
  }
}
