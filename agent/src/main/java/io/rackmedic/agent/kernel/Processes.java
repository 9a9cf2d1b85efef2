package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The host's processes, from {@code /proc}. */
public final class Processes {
  /** The kernel's own thread, which shows only in the host's namespace. */
  public static final String FIRST_KERNEL_THREAD = "kthreadd";

  private Processes() {}

  public static boolean areVisible(HostFiles files) {
    return isNamed(files, "2", FIRST_KERNEL_THREAD);
  }

  public static boolean isNamed(HostFiles files, String pid, String name) {
    return files.value("/proc/" + pid + "/comm").orElse("").equals(name);
  }

  /**
   * The ids of the processes with these names, each with its name. It reads a file for every
   * process.
   */
  public static Map<String, String> find(HostFiles files, Set<String> names) throws IOException {
    var found = new TreeMap<String, String>();
    for (String pid : files.list("/proc")) {
      if (Character.isDigit(pid.charAt(0))) {
        files
            .value("/proc/" + pid + "/comm")
            .filter(names::contains)
            .ifPresent(name -> found.put(pid, name));
      }
    }
    return found;
  }

  /** The effective user's. */
  public static Optional<Long> userId(HostFiles files, String pid) {
    return Texts.words(
            Numbers.table(files.optionalText("/proc/" + pid + "/status").orElse(""), ':')
                .getOrDefault("Uid", ""))
        .stream()
        .skip(1)
        .findFirst()
        .flatMap(Numbers::parse);
  }
}
