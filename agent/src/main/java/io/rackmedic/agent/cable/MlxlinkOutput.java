package io.rackmedic.agent.cable;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code mlxlink -m -c} and {@code mstlink -m -c} print, as JSON or as text. The names
 * and forms are those in mstflint's {@code mlxlink_commander.cpp}.
 */
public final class MlxlinkOutput {
  private static final Pattern COLOUR = Pattern.compile("\u001b\\[[\\d;]{0,8}m");
  private static final Pattern JSON_START = Pattern.compile("\\{\\s*+\"(?:result|status)\"");
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,20}(?:\\.\\d{1,20})?(?:[Ee](?:-\\d{1,3}|\\+?\\d{1,2}))?");

  /** As in {@code 3.583,3.253 [-9.914..6.999]}. */
  private static final Pattern WITH_LIMITS =
      Pattern.compile("([^\\[]*+)\\[([^\\]]{1,24})\\.\\.([^\\]]{1,24})]");

  private MlxlinkOutput() {}

  /** Empty if it describes no port, as when the tool could not open the device. */
  public static Optional<LinkReading> parse(String output) {
    String text = COLOUR.matcher(output).replaceAll("");
    Matcher json = JSON_START.matcher(text);
    Map<String, String> fields =
        json.find() ? jsonFields(text.substring(json.start())) : Numbers.table(text, ':');
    String state = fields.get("State");
    // ibstat has a field of that name too.
    if (state == null || !text.contains("Operational Info")) {
      return Optional.empty();
    }
    boolean copper =
        fields.getOrDefault("Cable Technology", "").startsWith("Copper")
            || fields.getOrDefault("Cable Type", "").startsWith("Passive copper");
    return Optional.of(
        new LinkReading(
            state.equals("Active") || state.equals("Physical LinkUp"),
            Cable.of(
                    fields.get("Vendor Name"),
                    fields.get("Vendor Part Number"),
                    fields.get("Vendor Serial Number"))
                .orElse(null),
            level(fields.get("Temperature [C]")),
            copper ? Level.NONE : level(fields.get("Rx Power Current [dBm]")),
            copper ? Level.NONE : level(fields.get("Tx Power Current [dBm]")),
            errors(fields).orElse(null)));
  }

  /** The fields of all sections. One section can fail, and the others are still printed. */
  private static Map<String, String> jsonFields(String text) {
    var fields = new HashMap<String, String>();
    try {
      JsonNode whole = Json.read(text.substring(0, text.lastIndexOf('}') + 1), JsonNode.class);
      for (JsonNode section : whole.path("result").path("output")) {
        section
            .properties()
            .forEach(field -> fields.putIfAbsent(field.getKey(), asPrinted(field.getValue())));
      }
      return fields;
    } catch (MalformedException e) {
      return Map.of();
    }
  }

  private static String asPrinted(JsonNode value) {
    return value.isObject()
        ? value.path("values").valueStream().map(JsonNode::asText).collect(joining(","))
        : value.asText().strip();
  }

  private static Optional<LinkReading.Errors> errors(Map<String, String> fields) {
    List<Double> lanes = numbers(fields.getOrDefault("Raw Physical Errors Per Lane", ""));
    return number(fields.get("Effective Physical Errors"))
        .map(effective ->
            new LinkReading.Errors(
                effective,
                lanes.stream().reduce(Double::sum).orElse(null),
                number(fields.get("Link Down Counter")).orElse(null),
                // With no errors it prints 15E-255.
                number(fields.get("Effective Physical BER"))
                    .map(ratio -> effective == 0 ? 0 : ratio)
                    .orElse(null)));
  }

  private static Level level(@Nullable String field) {
    Matcher form = WITH_LIMITS.matcher(requireNonNullElse(field, ""));
    if (!form.matches()) {
      return Level.NONE;
    }
    Level level =
        Level.of(
            numbers(form.group(1)),
            number(form.group(2)).orElse(null),
            number(form.group(3)).orElse(null));
    // A module that does not measure something has zeros throughout.
    return level.limits() == null ? Level.NONE : level;
  }

  /** None unless all are numbers, since their places are the lanes. */
  private static List<Double> numbers(String list) {
    String[] words = list.split(",", -1);
    List<Double> numbers = Stream.of(words).flatMap(word -> number(word).stream()).toList();
    return numbers.size() == words.length ? numbers : List.of();
  }

  private static Optional<Double> number(@Nullable String text) {
    return Optional.ofNullable(text)
        .map(String::strip)
        .filter(NUMBER.asMatchPredicate())
        .map(Double::valueOf);
  }
}
