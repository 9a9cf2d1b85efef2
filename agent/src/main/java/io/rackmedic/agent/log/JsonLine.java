package io.rackmedic.agent.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A line of the JSON that journalctl or dmesg prints. It may hold a whole entry, one that was cut
 * off, or a single field of one that is spread over many lines.
 *
 * @param fields the first value of each field, at any depth
 */
record JsonLine(Map<String, String> fields) {
  private static final List<String> KNOWN_FIELDS =
      List.of("\"MESSAGE\"", "\"msg\"", "\"_TRANSPORT\"", "\"SYSLOG_FACILITY\"", "\"pri\"");
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .build();

  /** Any other line has no fields. */
  static JsonLine of(String line) {
    int known =
        line.indexOf('"') < 0
            ? -1
            : KNOWN_FIELDS.stream().mapToInt(line::indexOf).filter(at -> at >= 0).min().orElse(-1);
    if (known < 0) {
      return new JsonLine(Map.of());
    }
    // What stands before the object, such as a host's name, need not be JSON.
    int brace = line.indexOf('{', 0, known);
    Map<String, String> whole = brace < 0 ? Map.of() : fields(line.substring(brace));
    return new JsonLine(whole.isEmpty() ? fields("{" + line.substring(known)) : whole);
  }

  private static Map<String, String> fields(String json) {
    var fields = new HashMap<String, String>();
    // The quote ends a string that was cut off.
    try (JsonParser parser = JSON.createParser(json + '"')) {
      for (JsonToken token = parser.nextValue(); token != null; token = parser.nextValue()) {
        if (token.isScalarValue() && parser.currentName() != null) {
          fields.putIfAbsent(parser.currentName(), parser.getText());
        }
      }
    } catch (IOException e) {
      // The JSON ends here, and the fields before this place count.
    }
    return fields;
  }

  /** Why {@link #message} would not give all that the line says. */
  static Optional<Unread> unreadIn(String line) {
    if (!line.contains("\":")) {
      return Optional.empty();
    }
    if (line.contains("\"MESSAGE\":[") && line.contains("\"_TRANSPORT\":\"kernel\"")) {
      return Optional.of(Unread.MESSAGE_AS_BYTES);
    }
    return isRepeated("\"MESSAGE\":", line)
            || (isRepeated("\"msg\":", line) && line.contains("\"pri\":"))
        ? Optional.of(Unread.JOINED_MESSAGES)
        : Optional.empty();
  }

  private static boolean isRepeated(String field, String line) {
    int first = line.indexOf(field);
    return first >= 0 && line.indexOf(field, first + 1) >= 0;
  }

  Optional<String> message() {
    return Optional.ofNullable(fields.getOrDefault("MESSAGE", fields.get("msg")));
  }

  Optional<String> host() {
    return Optional.ofNullable(fields.get("_HOSTNAME")).map(HostNames::orNull);
  }

  /** Its time as dmesg would print it, or nothing. */
  String stamp() {
    String microseconds = fields.getOrDefault("__REALTIME_TIMESTAMP", "");
    return microseconds.length() > 6
        ? "[" + microseconds.substring(0, microseconds.length() - 6) + ".000000] "
        : fields.containsKey("time") ? "[" + fields.get("time") + "] " : "";
  }

  boolean isFromKernel() {
    return "kernel".equals(fields.get("_TRANSPORT"));
  }

  /** The kernel's facility is 0, so its priorities are 0 to 7. */
  boolean isFromUserSpace() {
    return (fields.containsKey("_TRANSPORT") && !isFromKernel())
        || fields.getOrDefault("SYSLOG_FACILITY", "").matches("[1-9]\\d*")
        || fields.getOrDefault("pri", "").matches("[89]|\\d{2,}");
  }
}
