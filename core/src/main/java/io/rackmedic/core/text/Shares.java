package io.rackmedic.core.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shares as people write them: {@code 80%} or {@code 0.8}. */
public final class Shares {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,3}(?:\\.\\d{1,6})?|\\.\\d{1,6})\\s*(%?)");

  private Shares() {}

  /** From 0 to 1. */
  public static double parse(String typed) {
    Matcher form = FORM.matcher(typed.strip());
    double share =
        form.matches()
            ? Double.parseDouble(form.group(1)) / (form.group(2).isEmpty() ? 1 : 100)
            : 2;
    if (share > 1) {
      throw new BadInputException("'" + typed + "' is not a share, such as 80% or 0.8.");
    }
    return share;
  }

  public static String format(double share) {
    return Math.round(share * 100) + "%";
  }
}
