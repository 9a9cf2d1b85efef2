package io.rackmedic.agent.system;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The host's own mounts, in the order in which they were made. proc(5) has the two formats. */
public record MountTable(List<Mount> mounts) {
  /** Process 1 comes first, because a sandbox shows us other mounts than the host has. */
  public static final List<String> PATHS =
      List.of("/proc/1/mountinfo", "/proc/self/mountinfo", "/proc/mounts");

  private static final int MAX_OF_A_SORT = 64;
  private static final Pattern READ_OPTION =
      Pattern.compile("r[ow]|emergency_ro|shutdown|(user_id|timeout)=\\d+");
  private static final Pattern MOUNTINFO =
      Pattern.compile(
          "\\d+ \\d+ (\\d+:\\d+) \\S+ (/\\S*) (\\S+) (?:\\S+ )*?- (\\S+) (\\S*) (\\S+).*");
  private static final Pattern MOUNTS = Pattern.compile("(\\S*) (/\\S*) (\\S+) (\\S+) \\d+ \\d+");

  /** Blank if no table can be read. */
  public static String text(HostFiles files) {
    return PATHS.stream().flatMap(path -> files.optionalText(path).stream()).findFirst().orElse("");
  }

  /** Of several mounts at one point, only the last can be reached. */
  public static MountTable parse(String text, MountSettings settings) {
    var byPoint = new LinkedHashMap<String, Mount>();
    text.lines()
        .flatMap(line -> parseLine(line).stream())
        .filter(mount -> mount.isAutomounter() || settings.watches(mount.point()))
        .filter(mount -> !mount.belongsToAJob() || settings.required().contains(mount.point()))
        .forEach(mount -> byPoint.put(mount.isAutomounter() + mount.point(), mount));
    return new MountTable(List.copyOf(byPoint.values()));
  }

  private static Optional<Mount> parseLine(String line) {
    Matcher full = MOUNTINFO.matcher(line);
    if (full.matches()) {
      return Optional.of(
          new Mount(
              Mount.unescape(full.group(2)),
              full.group(1),
              full.group(4),
              Mount.unescape(full.group(5)),
              options(full.group(3)).contains("ro"),
              options(full.group(6))));
    }
    return Optional.of(MOUNTS.matcher(line))
        .filter(Matcher::matches)
        .map(old ->
            new Mount(
                Mount.unescape(old.group(2)),
                old.group(1),
                old.group(3),
                Mount.unescape(old.group(1)),
                options(old.group(4)).contains("ro"),
                options(old.group(4))));
  }

  private static Set<String> options(String list) {
    return Stream.of(list.split(",", -1))
        .filter(READ_OPTION.asMatchPredicate())
        .collect(Collectors.toUnmodifiableSet());
  }

  /** For a capture: a table that is judged the same, without other people's mounts and options. */
  public static String essence(String text, MountSettings settings, boolean withSources) {
    var devices = new ArrayList<String>();
    var lines = new StringBuilder();
    for (Mount mount : parse(text, settings).mounts) {
      devices.add(mount.device());
      lines.append(
          "1 1 0:%d / %s %s - %s %s %s\n"
              .formatted(
                  devices.indexOf(mount.device()),
                  Mount.escape(mount.point()),
                  mount.mountedReadOnly() ? "ro" : "rw",
                  mount.type(),
                  withSources ? Mount.escape(mount.source()) : "masked",
                  Stream.concat(Stream.of("defaults"), mount.options().stream().sorted())
                      .collect(joining(","))));
    }
    return lines.toString();
  }

  Optional<Mount> at(String point) {
    return real().filter(mount -> mount.point().equals(point)).findFirst();
  }

  /** A remount marks the mount that it names, which may be any of its filesystem's. */
  boolean mayBeRemounted(Mount mount) {
    return real()
        .anyMatch(other -> other.device().equals(mount.device()) && other.mountedReadOnly());
  }

  /** The mount on which a path lies. */
  Optional<Mount> holding(String path) {
    return real()
        .filter(mount -> Mount.holds(mount.point(), path))
        .max(Comparator.comparingInt(mount -> mount.point().length()));
  }

  /** The automounter that mounts this point when someone uses it. */
  Optional<Mount> automounterOf(String point) {
    return mounts.stream()
        .filter(mount -> mount.isAutomounter() && Mount.holds(mount.point(), point))
        .findFirst();
  }

  /** Whether it is unmounted when idle. Asking it would keep it from ever being idle. */
  boolean expires(Mount mount) {
    return automounterOf(mount.point())
        .filter(by -> !by.options().contains("timeout=0"))
        .isPresent();
  }

  /** Whether the way to it leads through a network mount, or it is one. */
  boolean mayHang(Mount mount) {
    return real()
        .anyMatch(above -> above.isNetworked() && Mount.holds(above.point(), mount.point()));
  }

  /** One mount of each local filesystem: the root, or else the first. */
  List<Mount> local() {
    var byDevice = new LinkedHashMap<String, Mount>();
    Stream.concat(at("/").stream(), real())
        .filter(mount -> mount.isLocalStorage() && !expires(mount))
        .forEach(mount -> byDevice.putIfAbsent(mount.device(), mount));
    return byDevice.values().stream().limit(MAX_OF_A_SORT).toList();
  }

  List<Mount> networked(MountSettings settings) {
    Predicate<Mount> required = mount -> settings.required().contains(mount.point());
    return real()
        .filter(mount -> mount.isNetworked() && (required.test(mount) || !expires(mount)))
        .sorted(Comparator.comparing(mount -> !required.test(mount)))
        .limit(MAX_OF_A_SORT)
        .toList();
  }

  private Stream<Mount> real() {
    return mounts.stream().filter(mount -> !mount.isAutomounter());
  }
}
