package io.rackmedic.agent.log;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts each section of the firmware's error records (CPER) on one line, and finds the part that it
 * names. The kernel prints a record as one field on each line.
 */
final class FirmwareRecords {
  static final String START = "[Hardware Error]: ";

  private static final String EVENT = "event severity: ";
  private static final Pattern SECTION = Pattern.compile("Error \\d+, type: (\\w+)");
  private static final List<String> KEPT_FIELDS =
      List.of(
          "section_type:",
          "section type:",
          "fru_text:",
          "error_type:",
          "node:",
          "card:",
          "module:",
          "DIMM location:",
          "port_type:",
          "device_id:",
          "vendor_id:",
          "processor_id:");
  private static final int MAX_FIELDS = 12;

  /**
   * Some firmware writes the sort of error, such as CorrectedErr, where the part's name belongs.
   */
  private static final Pattern NO_NAME = Pattern.compile("(?i).*err(or)?|\\W*|n/?a|unknown|none");

  private static final Pattern PLACE = Pattern.compile("(?:(?:node|card|module): ?\\d+ ?){1,3}");

  private final Consumer<LogLine> sections;
  private final List<String> fields = new ArrayList<>();
  private String severity = "";
  private @Nullable LogLine last;

  FirmwareRecords(Consumer<LogLine> sections) {
    this.sections = sections;
  }

  /** Returns whether the message is a part of a record. */
  boolean take(LogLine line) {
    String text = line.text();
    // The records of a running system are numbered, as in {3}[Hardware Error].
    int start = text.startsWith("{") ? text.indexOf('}') + 1 : 0;
    if (!text.startsWith(START, start)) {
      return false;
    }
    String field = text.substring(start + START.length()).strip();
    Matcher section = SECTION.matcher(field);
    if (field.startsWith(EVENT)) {
      flush();
      severity = field.substring(EVENT.length());
    } else if (section.lookingAt()) {
      // The first section takes the place of the record's head.
      if (!fields.isEmpty()) {
        flush();
      }
      severity = section.group(1);
    } else if (last != null && LogPattern.startsWithAny(field, KEPT_FIELDS)) {
      if (fields.size() < MAX_FIELDS) {
        fields.add(Texts.clip(field, 120));
      }
    } else {
      return false;
    }
    last = line;
    return true;
  }

  boolean isUnfinished() {
    return last != null;
  }

  /** Ends the section that is being read. */
  void flush() {
    if (last != null) {
      var whole =
          new LogLine(
              START + EVENT + severity + fields.stream().map("; "::concat).collect(joining()),
              last.sequence(),
              last.atMillis(),
              part().orElse(null),
              Set.of());
      last = null;
      fields.clear();
      sections.accept(whole);
    }
  }

  private Optional<String> part() {
    return field("device_id:")
        .flatMap(LoggedAddress::in)
        .or(() -> field("DIMM location:").filter(label -> !label.startsWith("not present")))
        .or(() -> field("fru_text:").filter(NO_NAME.asMatchPredicate().negate()))
        .or(() ->
            fields.stream()
                .map(PLACE::matcher)
                .filter(Matcher::lookingAt)
                .map(place -> place.group().replaceAll(": ?", " ").strip())
                .findFirst());
  }

  private Optional<String> field(String name) {
    return fields.stream()
        .filter(field -> field.startsWith(name))
        .map(field -> field.substring(name.length()).strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
