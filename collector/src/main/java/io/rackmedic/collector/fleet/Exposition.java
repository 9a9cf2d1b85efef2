package io.rackmedic.collector.fleet;

import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Prometheus's text format. */
public final class Exposition {
  private static final int MAX_LABEL_CHARACTERS = 256;

  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*+)\"");

  private Exposition() {}

  /**
   * Names and values in turn, as in <code>{node="a",gpu="b"}</code>, with the blank that follows.
   */
  public static String labels(List<String> namesAndValues) {
    var text = new StringJoiner(",", "{", "} ");
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      text.add(label(namesAndValues.get(i), namesAndValues.get(i + 1)));
    }
    return text.toString();
  }

  public static String label(String name, String value) {
    return name
        + "=\""
        + Texts.printable(Texts.clip(value, MAX_LABEL_CHARACTERS))
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
        + "\"";
  }

  /** Reads back what {@link #label} has written. */
  static Map<String, String> parseLabels(String text) {
    return LABEL
        .matcher(text)
        .results()
        .collect(
            Collectors.toMap(
                label -> label.group(1), label -> label.group(2).replaceAll("\\\\(.)", "$1")));
  }

  public static String number(double value) {
    return value == Math.rint(value) && Math.abs(value) < 1e18
        ? Long.toString((long) value)
        : Double.toString(value);
  }

  public static String header(String name, String help) {
    return header(name, help, name.endsWith("_total") ? "counter" : "gauge");
  }

  public static String header(String name, String help, String type) {
    return "# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n";
  }
}
