package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The meminfo of the host, or of one NUMA node, whose lines begin with the node's number. */
final class Meminfo {
  static final String HOST = "/proc/meminfo";

  private static final Pattern KIBIBYTES = Pattern.compile(" *(\\d{1,15}) kB");

  private Meminfo() {}

  static Optional<Long> bytes(HostFiles files, String path, String field) {
    String text = files.optionalText(path).orElse("");
    int at = text.indexOf(field + ":");
    return Optional.of(at)
        .filter(found -> found >= 0)
        .map(found -> KIBIBYTES.matcher(text).region(found + field.length() + 1, text.length()))
        .filter(Matcher::lookingAt)
        .map(size -> Long.parseLong(size.group(1)) << 10);
  }
}
