package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the last boot ended in a panic. A dying kernel saves the end of its log in
 * pstore, from where systemd may move it to disk. Records stay for any number of boots.
 */
public final class Pstore {
  private static final List<String> FOLDERS = List.of("/sys/fs/pstore", "/var/lib/systemd/pstore");
  private static final String PATTERN_ID = "last-boot-panicked";
  private static final int MAX_FILES = 4096;
  private static final int MAX_PARTS = 64;
  private static final int MAX_PART_BYTES = 1 << 18;

  /** The parts of one record, and the oops that led to its panic, are written within this time. */
  private static final Duration ONE_CRASH = Duration.ofMinutes(1);

  /** With no memory of the last boot, a record counts if it is this much older than this boot. */
  private static final Duration JUST_BEFORE_BOOT = Duration.ofHours(6);

  private static final Pattern NAME = Pattern.compile("dmesg-(\\w+)-(\\d{1,19})");
  private static final Pattern HEAD = Pattern.compile("Panic#\\d+ Part(\\d{1,4})");
  private static final Pattern BOOT_TIME = Pattern.compile("(?m)^btime (\\d{1,12})$");

  /**
   * What the agent remembers of pstore.
   *
   * @param newestAt the newest dated record so far, in seconds since 1970; 0 if there was none
   * @param undated a hash of the records that have no date, as those of ramoops
   * @param inThisBoot whether pstore has been looked at in this boot
   */
  public record Seen(long newestAt, int undated, boolean inThisBoot) {}

  /** One look, and the last boot's panic if it found one. */
  record Look(Seen seen, @Nullable LogMatch hit, String message) {}

  /** A file of a record, which is undated if {@code at} is 0. */
  private record Part(String path, long at) {}

  private final HostFiles files;
  private final LogCatalogue catalogue;

  Pstore(HostFiles files, LogCatalogue catalogue) {
    this.files = files;
    this.catalogue = catalogue;
  }

  Look look(@Nullable Seen earlier) {
    var byName = new TreeMap<String, Part>();
    FOLDERS.forEach(folder -> findParts(folder, 2, byName));
    long newestAt = byName.values().stream().mapToLong(Part::at).max().orElse(0);
    List<String> undated = read(byName.values().stream().filter(part -> part.at() == 0));
    var seen =
        new Seen(
            Math.max(newestAt, earlier == null ? 0 : earlier.newestAt()), undated.hashCode(), true);
    if (newestAt > (earlier == null ? earliestThatCounts(newestAt) : earlier.newestAt())) {
      long from = newestAt - ONE_CRASH.toSeconds();
      List<String> parts = read(byName.values().stream().filter(part -> part.at() >= from));
      return explain(seen, parts, " at " + Instant.ofEpochSecond(newestAt));
    }
    boolean changed = earlier != null && earlier.undated() != seen.undated();
    return explain(seen, changed ? undated : List.of(), "");
  }

  private long earliestThatCounts(long newestAt) {
    return newestAt == 0
        ? 0
        : files
            .optionalText("/proc/stat")
            .map(BOOT_TIME::matcher)
            .filter(Matcher::find)
            .map(boot -> Long.parseLong(boot.group(1)) - JUST_BEFORE_BOOT.toSeconds())
            .orElse(Long.MAX_VALUE);
  }

  /** Systemd gives each record a folder, or two. The newest names come last. */
  private void findParts(String folder, int depth, Map<String, Part> byName) {
    for (String name : files.optionalList(folder).reversed()) {
      Matcher part = NAME.matcher(name);
      if (byName.size() >= MAX_FILES) {
        return;
      } else if (part.matches()) {
        byName.putIfAbsent(
            name, new Part(folder + "/" + name, timeOf(part.group(1), part.group(2))));
      } else if (depth > 0 && name.chars().allMatch(Character::isDigit)) {
        findParts(folder + "/" + name, depth - 1, byName);
      }
    }
  }

  /** EFI's ids end in five digits for the part and the count, and ERST's in a count of 32 bits. */
  private static long timeOf(String backend, String digits) {
    long id = Long.parseUnsignedLong(digits);
    long seconds =
        backend.startsWith("efi") ? id / 100_000 : backend.equals("erst") ? id >>> 32 : 0;
    return seconds > 0 && seconds < 1L << 32 ? seconds : 0;
  }

  private List<String> read(Stream<Part> parts) {
    var texts = new ArrayList<String>();
    for (Part part : parts.limit(MAX_PARTS).toList()) {
      try {
        texts.add(essence(new String(files.bytes(part.path(), MAX_PART_BYTES), UTF_8)));
      } catch (IOException e) {
        // Only root may read them. The other parts may still tell the cause.
      }
    }
    return texts;
  }

  public static boolean holds(String path) {
    return FOLDERS.stream().anyMatch(folder -> path.startsWith(folder + "/"));
  }

  /** A part's head, and those of its lines that a rule may read. The rest could hold anything. */
  public static String essence(String part) {
    return part.lines()
        .filter(line -> HEAD.matcher(line).matches() || SavedLine.isFitToShare(line))
        .map(line -> line + "\n")
        .collect(joining());
  }

  /** The first part holds the end of the log. A record of an oops alone did not end its boot. */
  private Look explain(Seen seen, List<String> parts, String when) {
    var byNumber = new TreeMap<Integer, String>(Comparator.reverseOrder());
    for (String part : parts) {
      Matcher head = HEAD.matcher(part);
      if (head.lookingAt()) {
        byNumber.put(Integer.parseInt(head.group(1)), part);
      }
    }
    if (byNumber.isEmpty()) {
      return new Look(seen, null, "");
    }
    var causes = new Causes();
    var matcher = new LogMatcher(catalogue, causes::take);
    byNumber.values().stream()
        .flatMap(String::lines)
        .flatMap(line -> SavedLine.find(line).stream())
        .filter(line -> !line.fromUserSpace())
        .forEach(line -> matcher.take(new LogLine(line.message(), 0, line::millis)));
    matcher.flush();
    return new Look(
        seen,
        causes.ordered ? null : new LogMatch(PATTERN_ID, "kernel", null, List.of()),
        "The last boot ended in a panic" + when + causes.describe());
  }

  /** The panic's own line, and the last fault before it. */
  private final class Causes {
    private @Nullable String panic;
    private @Nullable String fault;
    private boolean ordered;

    void take(LogMatch hit, LogLine line) {
      Severity severity =
          catalogue.rule(hit.rule(), hit.code()).map(LogRule::severity).orElse(Severity.INFO);
      if (line.text().startsWith("Kernel panic")) {
        panic = line.text();
        ordered = !severity.isFault();
      } else if (severity.isFault()) {
        fault = line.text();
      }
    }

    String describe() {
      return (panic == null ? "" : ": " + Texts.clip(panic, 120))
          + (fault == null ? "" : ". The last fault before it: " + fault);
    }
  }
}
