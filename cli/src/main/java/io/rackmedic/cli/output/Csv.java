package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import java.util.List;

/** Rows as RFC 4180 writes them, in which no cell can become a spreadsheet's formula. */
public final class Csv {
  private Csv() {}

  public static String row(List<String> cells) {
    return cells.stream().map(Csv::cell).collect(joining(",", "", "\r\n"));
  }

  /**
   * A spreadsheet that is set to split at semicolons would begin a cell after one, quotes or not.
   */
  private static String cell(String text) {
    String safe = Texts.printable(text).replaceAll("(^|;)(?=[\\s\"]*[=+@-])", "$1'");
    return safe.matches(".*[\",;].*") ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
  }
}
