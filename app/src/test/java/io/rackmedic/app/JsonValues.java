package io.rackmedic.app;

import io.rackmedic.core.finding.FindingKind;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Swaps awkward values into JSON text, as a fuzzer's bytes say. */
final class JsonValues {
  private static final Pattern VALUE =
      Pattern.compile("(?<=\": ?| : |[\\[,] ?)(-?\\d[\\d.]*|\"[^\"\\\\\\n]*\"(?! ?:))");
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "-1",
          "1",
          "255",
          "2147483647",
          "-2147483648",
          "9223372036854775807",
          "-9223372036854775808",
          "1e999",
          "1e-999999999",
          "0.5",
          "null");
  private static final List<String> TEXTS =
      Stream.concat(
              Stream.of(
                  "",
                  " ",
                  "/",
                  "a/b",
                  "mlx5_0/1",
                  "mlx5_0/0",
                  "0000:18:00.0",
                  "0000",
                  "%s",
                  "$1\\\\",
                  "\\u0000",
                  "\\ud800",
                  "node",
                  "x".repeat(300),
                  "9".repeat(30),
                  "1.2.3",
                  "ACTIVE",
                  "DOWN",
                  "failed",
                  "degraded",
                  "reset",
                  "reboot",
                  "refused",
                  "nvidia_uvm",
                  "/dev/nvidia-uvm",
                  "+1000000000-12-31T23:59:59Z",
                  "-1000000000-01-01T00:00:00Z",
                  "PT2562047788015215H",
                  "PT-1S"),
              Stream.of(FindingKind.values()).map(FindingKind::word))
          .map(text -> '"' + text + '"')
          .toList();

  private final String json;
  private final List<MatchResult> places;

  JsonValues(String json) {
    this.json = json;
    this.places = VALUE.matcher(json).results().toList();
  }

  /** Each three bytes choose a place and its new value. */
  String swapped(byte[] choices) {
    var chosen = new TreeMap<Integer, Integer>();
    for (int at = 0; at + 2 < choices.length; at += 3) {
      chosen.put(
          ((choices[at] & 0xff) << 8 | (choices[at + 1] & 0xff)) % places.size(),
          choices[at + 2] & 0xff);
    }
    var text = new StringBuilder(json);
    chosen
        .descendingMap()
        .forEach((index, choice) -> {
          MatchResult place = places.get(index);
          List<String> values = place.group().startsWith("\"") ? TEXTS : NUMBERS;
          text.replace(place.start(), place.end(), values.get(choice % values.size()));
        });
    return text.toString();
  }
}
