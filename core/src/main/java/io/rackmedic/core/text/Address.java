package io.rackmedic.core.text;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A TCP endpoint, written {@code HOST:PORT} or {@code [IPV6]:PORT}. */
public record Address(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9._-]*)):(\\d{1,5})");

  /** An empty host stands for every interface. */
  public static Address parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches() || Integer.parseInt(form.group(3)) > 65_535) {
      throw new BadInputException("'" + text + "' is not HOST:PORT, such as head01:9478.");
    }
    String host = requireNonNullElse(form.group(1), form.group(2));
    return new Address(host.isEmpty() ? "0.0.0.0" : host, Integer.parseInt(form.group(3)));
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
