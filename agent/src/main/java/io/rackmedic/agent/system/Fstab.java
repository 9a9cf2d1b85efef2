package io.rackmedic.agent.system;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the host is set up to mount. fstab(5) has the format. */
public record Fstab(List<Entry> entries) {
  public static final String PATH = "/etc/fstab";

  private static final Set<String> READ_OPTIONS = Set.of("ro", "rw", "noauto", "nofail", "setuid");

  /**
   * One line.
   *
   * @param options as far as any check reads them, in their order
   */
  public record Entry(String source, String point, String type, List<String> options) {
    boolean isWritable() {
      return options.lastIndexOf("ro") <= options.lastIndexOf("rw");
    }

    boolean isMountedAtBoot() {
      return !options.contains("noauto");
    }

    /** Such a FUSE mount answers only its own user. */
    boolean isOfAUser() {
      return options.contains("setuid");
    }

    boolean isOptional() {
      return options.contains("nofail");
    }

    boolean hasSourceOf(Mount mount) {
      return Mount.tidy(source).equals(Mount.tidy(mount.source()));
    }
  }

  static Fstab parse(String text) {
    return new Fstab(
        text.lines()
            .map(Texts::words)
            .filter(words -> words.size() >= 3 && !words.getFirst().startsWith("#"))
            .filter(words -> words.get(1).startsWith("/"))
            .map(words ->
                new Entry(
                    Mount.unescape(words.getFirst()),
                    Mount.tidy(Mount.unescape(words.get(1))),
                    words.get(2),
                    Stream.of((words.size() > 3 ? words.get(3) : "").split(",", -1))
                        .map(option -> option.startsWith("setuid=") ? "setuid" : option)
                        .filter(READ_OPTIONS::contains)
                        .toList()))
            .toList());
  }

  /** For a capture: without comments and other options, which can hold passwords. */
  public static String essence(String text, boolean withSources) {
    return parse(text).entries.stream()
        .map(entry ->
            "%s %s %s %s\n"
                .formatted(
                    withSources ? Mount.escape(entry.source) : "left-out",
                    Mount.escape(entry.point),
                    entry.type,
                    Stream.concat(Stream.of("defaults"), entry.options.stream())
                        .collect(joining(","))))
        .collect(joining());
  }

  Optional<Entry> at(String point) {
    return entries.reversed().stream().filter(entry -> entry.point.equals(point)).findFirst();
  }
}
