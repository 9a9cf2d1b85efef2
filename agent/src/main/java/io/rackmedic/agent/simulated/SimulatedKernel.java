package io.rackmedic.agent.simulated;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.pci.PciBus;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The files by which Linux shows modules, device numbers and the PCI bus. */
public final class SimulatedKernel {
  public static final String RELEASE = "6.8.0-simulated";

  private final MemoryFiles files;
  private final Map<String, Map<String, Integer>> majorsByModule = new LinkedHashMap<>();

  private Duration uptime = Duration.ZERO;
  private long records;
  private boolean rebootRequested;

  SimulatedKernel(MemoryFiles files, String hostName) {
    this.files = files;
    files.put("/proc/sys/kernel/osrelease", RELEASE);
    files.put("/proc/sys/kernel/hostname", hostName);
    files.put("/proc/sys/kernel/random/boot_id", UUID.randomUUID());
    files.putStatus("/sys/class", FileStatus.of(FileStatus.Type.DIRECTORY));
    setUptime(Duration.ofDays(10));
    load("ext4", Map.of());
    files.put("/proc/sys/kernel/arch", "x86_64");
    files.put("/sys/devices/system/cpu/online", "0-223");
    files.put("/proc/meminfo", "MemTotal:       2113407232 kB");
    files.put("/etc/os-release", "ID=simulated\nVERSION_ID=\"1.0\"");
    files.put("/proc/2/comm", Processes.FIRST_KERNEL_THREAD);
    log("Linux version " + RELEASE);
  }

  /** Adds a message of the kernel's own to its log. */
  public void log(String message) {
    log(4, message);
  }

  /**
   * Adds a record to the log, dated at the uptime that was last set.
   *
   * @param priority 8 or more is user space
   */
  public void log(int priority, String message) {
    files.put(
        KernelLog.PATH,
        files.optionalText(KernelLog.PATH).orElse("")
            + priority
            + ","
            + records++
            + ","
            + uptime.toNanos() / 1000
            + ",-;"
            + message.replace("\n", "\\x0a"));
  }

  public void requestReboot() {
    rebootRequested = true;
  }

  public boolean isRebootRequested() {
    return rebootRequested;
  }

  /** A new boot with an empty log. The hardware is as it was. */
  public void boot() {
    rebootRequested = false;
    records = 0;
    files.put("/proc/sys/kernel/random/boot_id", UUID.randomUUID());
    files.remove(KernelLog.PATH);
    setUptime(Duration.ofMinutes(1));
    log("Linux version " + RELEASE);
  }

  public void setUptime(Duration uptime) {
    this.uptime = uptime;
    files.put("/proc/uptime", uptime.toSeconds() + ".00 0.00");
  }

  /**
   * Loads a module.
   *
   * @param majors the character devices that it registers, by name
   */
  public void load(String module, Map<String, Integer> majors) {
    majorsByModule.put(module, majors);
    files.put("/sys/module/" + module + "/initstate", "live");
    writeTables();
  }

  public void unload(String module) {
    majorsByModule.remove(module);
    files.remove("/sys/module/" + module);
    writeTables();
  }

  public boolean isLoaded(String module) {
    return majorsByModule.containsKey(module);
  }

  private void writeTables() {
    files.put(
        "/proc/modules",
        majorsByModule.keySet().stream()
            .map(module -> module + " 16384 0 - Live 0x0000000000000000")
            .collect(joining("\n")));
    files.put(
        "/proc/devices",
        majorsByModule.values().stream()
            .flatMap(majors -> majors.entrySet().stream())
            .map(major -> major.getValue() + " " + major.getKey() + "\n")
            .collect(
                joining(
                    "",
                    "Character devices:\n  1 mem\n 10 misc\n",
                    "\nBlock devices:\n259 blkext")));
  }

  /** Starts a process that has a file open. */
  public void startProcess(int pid, String name, int user, String openFile) {
    files.put("/proc/" + pid + "/comm", name);
    files.put("/proc/" + pid + "/status", "Uid:\t" + user + "\t" + user);
    files.putLink("/proc/" + pid + "/fd/7", openFile.substring(openFile.lastIndexOf('/') + 1));
  }

  public void endProcess(int pid) {
    files.remove("/proc/" + pid);
  }

  public void makeNode(String path, int major, int minor) {
    files.putStatus(path, new FileStatus(FileStatus.Type.CHARACTER_DEVICE, major, minor, 0666));
  }

  /** Puts a function on the bus and returns its folder, with a slash. */
  public String addPciDevice(
      String address, int vendor, int device, int pciClass, @Nullable String driver) {
    String home = PciBus.DEVICES + address + "/";
    files.put(home + "vendor", "0x" + Integer.toHexString(vendor));
    files.put(home + "device", "0x" + Integer.toHexString(device));
    files.put(home + "class", "0x" + Integer.toHexString(pciClass));
    files.putBytes(
        home + "config",
        new byte[] {
          (byte) vendor, (byte) (vendor >> 8), (byte) device, (byte) (device >> 8), 6, 4, 16, 0
        });
    files.put(home + "current_link_width", 16);
    files.put(home + "max_link_width", 16);
    bind(address, driver);
    return home;
  }

  public void bind(String address, @Nullable String driver) {
    files.remove(PciBus.DEVICES + address + "/driver");
    if (driver != null) {
      files.putLink(PciBus.DEVICES + address + "/driver", driver);
    }
  }
}
