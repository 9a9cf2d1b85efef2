package io.rackmedic.agent.simulated;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.FilesystemQuery;
import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.system.Fstab;
import java.util.List;

/** A simulated node's memory, processors, drives, mounts and job daemons. It has none at first. */
public record SimulatedSystem(MemoryFiles files) {
  private static final String MOUNTS = "/proc/1/mountinfo";
  private static final int FIRST_DAEMON_PID = 700;

  /** Sets the error counts of the only DIMM of a memory controller, and returns its label. */
  public String setMemoryErrors(int controller, long corrected, long uncorrected) {
    String home = "/sys/devices/system/edac/mc/mc" + controller + "/";
    String label = "CPU_SrcID#" + controller + "_MC#0_Chan#0_DIMM#0";
    files.put(home + "ce_count", corrected);
    files.put(home + "ue_count", uncorrected);
    files.put(home + "dimm0/dimm_label", label);
    files.put(home + "dimm0/dimm_ce_count", corrected);
    files.put(home + "dimm0/dimm_ue_count", uncorrected);
    return label;
  }

  public void setMemory(long kibibytes) {
    files.put("/proc/meminfo", "MemTotal:       " + kibibytes + " kB");
  }

  /** As in {@code 0-111}. */
  public void setOnlineCpus(String ranges) {
    files.put("/sys/devices/system/cpu/online", ranges);
  }

  /** Adds a sound drive as {@code nvmeINDEX}, and returns its folder, with a slash. */
  public String addDrive(int index, String serial) {
    String home = driveFolder(index) + "/";
    files.put(home + "serial", "%-20s".formatted(serial));
    files.put(home + "model", "%-40s".formatted("Simulated NVMe drive"));
    files.put(home + "transport", "pcie");
    files.put(home + "address", "0000:%02x:00.0".formatted(0xe0 + index));
    setDriveState(index, "live");
    setDriveHealth(index, 0, 100, 1);
    return home;
  }

  /** As in {@code resetting} or {@code dead}. */
  public void setDriveState(int index, String state) {
    files.put(driveFolder(index) + "/state", state);
  }

  /** The critical warning's bits, and the spare blocks and the wear in percent. */
  public void setDriveHealth(int index, int warnings, int spare, int used) {
    byte[] page = new byte[HostFiles.NVME_LOG_BYTES];
    page[0] = (byte) warnings;
    page[3] = (byte) spare;
    page[4] = 10;
    page[5] = (byte) used;
    files.putBytes(HostFiles.NVME_LOG_STAND_INS + "nvme" + index, page);
  }

  public void removeDrive(int index) {
    files.remove(driveFolder(index));
    files.remove(HostFiles.NVME_LOG_STAND_INS + "nvme" + index);
  }

  private static String driveFolder(int index) {
    return "/sys/class/nvme/nvme" + index;
  }

  /** Mounts a sound, writable filesystem, and puts it in fstab. */
  public void install(String point, String type, String source) {
    files.put(
        Fstab.PATH,
        files.optionalText(Fstab.PATH).orElse("")
            + source
            + " "
            + point
            + " "
            + type
            + " defaults");
    mount(point, type, source, "rw", "rw");
  }

  /**
   * Mounts a filesystem in place of any at that point. One that the kernel has made read-only has
   * {@code rw} as the mount's options and {@code ro} as its own.
   */
  public void mount(String point, String type, String source, String ofMount, String ofFilesystem) {
    unmount(point);
    files.put(
        MOUNTS,
        files.optionalText(MOUNTS).orElse("")
            + "30 1 0:%d / %s %s shared:1 - %s %s %s"
                .formatted(
                    source.hashCode() & 0xfffff, point, ofMount, type, source, ofFilesystem));
    answer(point, new FilesystemStatus.Usage(1L << 40, 1L << 39, 1 << 26, 1 << 25));
  }

  public void unmount(String point) {
    files.put(
        MOUNTS,
        files
            .optionalText(MOUNTS)
            .orElse("22 1 0:21 / /proc rw - proc proc rw")
            .lines()
            .filter(line -> !line.contains(" / " + point + " "))
            .collect(joining("\n")));
  }

  /** Sets how the filesystem answers from now on. */
  public void answer(String point, FilesystemStatus status) {
    files.put(FilesystemQuery.standIn(point), status.text());
  }

  public void enable(JobDaemon daemon) {
    files.putLink("/etc/systemd/system/multi-user.target.wants/" + daemon.unit(), daemon.unit());
  }

  /** Starts it as a service of the host. */
  public void start(JobDaemon daemon) {
    files.put(processFolder(daemon) + "/comm", daemon.process());
    files.put(processFolder(daemon) + "/status", "PPid:\t1\nUid:\t0\t0\t0\t0");
  }

  public void kill(JobDaemon daemon) {
    files.remove(processFolder(daemon));
  }

  private static String processFolder(JobDaemon daemon) {
    return "/proc/" + (FIRST_DAEMON_PID + List.of(JobDaemon.values()).indexOf(daemon));
  }
}
