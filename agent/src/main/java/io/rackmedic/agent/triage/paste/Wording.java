package io.rackmedic.agent.triage.paste;

import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a message is recognised: by one of its keywords, and then by a regex if it has one.
 *
 * @param regex may name the groups {@code host}, {@code device} and {@code code}
 */
public record Wording(List<String> keywords, @Nullable Pattern regex) {

  /**
   * After a bracket, a colon or an equals sign, a quotation is a value that a program has logged.
   */
  private static final Pattern QUOTATION =
      Pattern.compile(
          "(?<value>[(:=]"
              + " ?\"(?:[^\"\\\\]++|\\\\.)*+\")|[\"\u201c][^\"\u201d]*+[\"\u201d]|`[^`']++`");

  /** From the keys {@code has} and {@code regex} of an entry in a data file. */
  public static Wording of(Value entry) {
    Value regex = entry.mapping().get("regex");
    return new Wording(
        entry.required("has").list().stream().map(Value::text).toList(),
        regex == null ? null : Pattern.compile(regex.text()));
  }

  /** For a line that is known to have a keyword. */
  public boolean fits(String line) {
    return regex == null || regex.matcher(line).find();
  }

  /** Whether the line only quotes the message, as a question or a line of code does. */
  public boolean isOnlyQuotedIn(String line) {
    String unquoted =
        QUOTATION.matcher(line).replaceAll(quote -> quote.group("value") == null ? "" : "$0");
    return keywords.stream().noneMatch(unquoted::contains);
  }

  public Optional<String> group(String name, String line) {
    if (regex == null || !regex.namedGroups().containsKey(name)) {
      return Optional.empty();
    }
    Matcher match = regex.matcher(line);
    return match.find() ? Optional.ofNullable(match.group(name)) : Optional.empty();
  }
}
