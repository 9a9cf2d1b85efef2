package io.rackmedic.agent.work;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.NvmlServer;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.text.Decoding;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the processes that have a GPU or an RDMA adapter open. It reads a link for every open file.
 */
public final class DeviceUsers {
  /** By the last part of their device nodes' paths. */
  public static final Pattern GPUS = Pattern.compile("nvidia\\d+|nvidia-uvm|kfd");

  public static final Pattern ADAPTERS = Pattern.compile("uverbs\\d+|umad\\d+|issm\\d+|rdma_cm");

  public static final Predicate<String> ALL =
      GPUS.asMatchPredicate().or(ADAPTERS.asMatchPredicate());

  /**
   * Daemons that a GPU's reset can live with or deals with itself, as in {@code /proc/PID/comm}.
   */
  private static final Set<String> DRIVERS_DAEMONS =
      Set.of("nvidia-persiste", "nv-fabricmanage", "nvlsm", "nvidia-imex", "slurmd");

  /** Daemons that hold the devices all day and are nobody's job. */
  private static final Set<String> MONITORS =
      Stream.concat(
              DRIVERS_DAEMONS.stream(),
              Stream.of(
                  NvmlServer.PROCESS_NAME,
                  "nv-hostengine",
                  "dcgm-exporter",
                  "nvidia-device-p",
                  "nvidia-gpu-devi",
                  "gpu-kubelet-plu",
                  "compute-domain-",
                  "gpu-feature-dis",
                  "nvidia-mig-mana",
                  "opensm",
                  "ibacm",
                  "srp_daemon",
                  "rdma-ndd"))
          .collect(Collectors.toUnmodifiableSet());

  /** DGX's health monitor is many programs, which its units' names tell best. */
  private static final Pattern NVSM_UNIT =
      Pattern.compile("(?m):/system\\.slice/nvsm[\\w-]*\\.service$");

  private static final String SITE_MONITORS = "/etc/rackmedic/monitors";
  private static final int MAX_NAME_LENGTH = 15;
  private static final int FIRST_REGULAR_UID = 1000;

  /** Many times as long as a poll by nvidia-smi has a device open. */
  private static final Duration RECHECK_DELAY = Duration.ofMillis(300);

  /** Why a process has the device open. */
  public enum Role {
    JOB,
    DRIVER,
    KNOWN_MONITOR,
    /** One that only the site's own list names. */
    SITE_MONITOR
  }

  /** A process, and one of the devices that it has open. */
  public record User(String pid, String name, String device, Role role, boolean isInPod) {
    public boolean isMonitor() {
      return role != Role.JOB;
    }

    public boolean isPartOfDriver() {
      return role == Role.DRIVER;
    }

    @Override
    public String toString() {
      return name + " (process " + pid + ") has " + device + " open";
    }
  }

  private DeviceUsers() {}

  /** Every process but the caller's own. */
  public static List<User> of(HostFiles files, Predicate<String> devices) throws IOException {
    if (!Processes.areVisible(files)) {
      throw new IOException("the host's processes cannot be seen from here");
    }
    String self = files.linkName("/proc/self").orElse("");
    var users = new ArrayList<User>();
    Set<String> monitors = monitors(files);
    for (String pid : files.list("/proc")) {
      if (Character.isDigit(pid.charAt(0)) && !pid.equals(self)) {
        files.optionalList("/proc/" + pid + "/fd").stream()
            .flatMap(descriptor -> files.linkName("/proc/" + pid + "/fd/" + descriptor).stream())
            .map(name -> name.replace(" (deleted)", ""))
            .filter(devices)
            .findFirst()
            .ifPresent(device -> users.add(describe(files, pid, device, monitors)));
      }
    }
    return users;
  }

  private static User describe(HostFiles files, String pid, String device, Set<String> monitors) {
    String cgroup = files.optionalText("/proc/" + pid + "/cgroup").orElse("");
    String name = files.value("/proc/" + pid + "/comm").orElse("a program");
    Role role;
    if (DRIVERS_DAEMONS.contains(name) && isSystemUsers(files, pid)) {
      role = Role.DRIVER;
    } else if (NVSM_UNIT.matcher(cgroup).find()) {
      role = Role.KNOWN_MONITOR;
    } else if (monitors.contains(name) && isSystemUsers(files, pid)) {
      role = MONITORS.contains(name) ? Role.KNOWN_MONITOR : Role.SITE_MONITOR;
    } else {
      role = Role.JOB;
    }
    return new User(pid, name, device, role, cgroup.contains("kubepods"));
  }

  private static boolean isSystemUsers(HostFiles files, String pid) {
    return Processes.userId(files, pid).orElse(0L) < FIRST_REGULAR_UID;
  }

  /** The kernel keeps only the start of a long name. */
  private static Set<String> monitors(HostFiles files) {
    return Stream.concat(
            MONITORS.stream(),
            files.optionalText(SITE_MONITORS).stream()
                .flatMap(String::lines)
                .map(line -> Decoding.withoutMarks(line).replaceFirst("#.*", "").strip())
                .map(name -> name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH))))
        .collect(Collectors.toSet());
  }

  /** Why the devices are not idle. */
  public static Optional<String> job(Host host, Predicate<String> devices) throws IOException {
    return lasting(host, devices, user -> !user.isMonitor())
        .map(user -> ActionResult.IN_USE + user);
  }

  /** One of the site's own monitors, which Rackmedic does not know how to stop. */
  public static Optional<String> siteMonitor(Host host, Predicate<String> devices)
      throws IOException {
    return !host.files().exists(SITE_MONITORS)
        ? Optional.empty()
        : lasting(host, devices, user -> user.role() == Role.SITE_MONITOR && !user.isInPod())
            .map(user -> user + ", and Rackmedic knows no systemd unit that stops it");
  }

  /**
   * Someone who is seen is looked for again, since sites poll their devices with short programs.
   */
  public static Optional<User> lasting(Host host, Predicate<String> devices, Predicate<User> counts)
      throws IOException {
    if (of(host.files(), devices).stream().noneMatch(counts)) {
      return Optional.empty();
    }
    host.control().pause(RECHECK_DELAY);
    return of(host.files(), devices).stream().filter(counts).findFirst();
  }
}
