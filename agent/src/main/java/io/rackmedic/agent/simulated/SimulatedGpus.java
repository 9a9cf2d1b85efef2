package io.rackmedic.agent.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** NVIDIA GPUs with their driver and NVML. */
public final class SimulatedGpus implements Nvml {
  public static final String DRIVER = "550.54.15";
  public static final int MAJOR = 195;
  static final String MODEL = "Simulated H100 80GB";
  private static final long MEMORY_BYTES = 81_559L << 20;

  private final MemoryFiles files;
  private final SimulatedKernel kernel;
  private final String node;
  private final Map<String, Map<NvmlValue, Long>> values = new TreeMap<>();
  private final Map<String, Integer> codes = new HashMap<>();
  private final Map<String, String> serials = new HashMap<>();
  private final Map<Integer, Long> lockedMegahertz = new HashMap<>();
  private final SimulatedUsage usage;
  private int libraryCode = NvmlCode.SUCCESS;
  private int uvmMajor = 510;
  private boolean open;

  SimulatedGpus(MemoryFiles files, SimulatedKernel kernel, String node) {
    this.files = files;
    this.kernel = kernel;
    this.node = node;
    this.usage = new SimulatedUsage(files, kernel);
  }

  public static String address(int index) {
    return String.format(Locale.ROOT, "0000:%02x:00.0", 0x18 + 0x10 * index);
  }

  /** Adds healthy, idle GPUs, with the driver loaded and every device node in place. */
  public void install(int count) {
    for (int index = 0; index < count; index++) {
      kernel.addPciDevice(address(index), 0x10de, 0x2330, 0x030200, null);
      values.put(address(index), idle(index));
      kernel.makeNode("/dev/nvidia" + index, MAJOR, index);
    }
    kernel.makeNode("/dev/nvidiactl", MAJOR, 255);
    loadUvm();
    makeUvmNodes();
  }

  private static Map<NvmlValue, Long> idle(int index) {
    var idle = new EnumMap<NvmlValue, Long>(NvmlValue.class);
    Stream.of(
            NvmlValue.MEMORY_USED_BYTES,
            NvmlValue.BUSY_PERCENT,
            NvmlValue.MEMORY_BUSY_PERCENT,
            NvmlValue.ECC_CORRECTED,
            NvmlValue.ECC_UNCORRECTED,
            NvmlValue.ROWS_REMAPPED_CORRECTABLE,
            NvmlValue.ROWS_REMAPPED_UNCORRECTABLE,
            NvmlValue.REMAP_PENDING,
            NvmlValue.REMAP_FAILED,
            NvmlValue.RECOVERY_ACTION,
            NvmlValue.PCIE_REPLAYS,
            NvmlValue.MIG_MODE,
            NvmlValue.MIG_MODE_PENDING)
        .forEach(value -> idle.put(value, 0L));
    idle.putAll(
        Map.of(
            NvmlValue.INDEX,
            (long) index,
            NvmlValue.CELSIUS,
            34L,
            NvmlValue.MEMORY_CELSIUS,
            38L,
            NvmlValue.MILLIWATTS,
            72_500L,
            NvmlValue.LIMIT_MILLIWATTS,
            700_000L,
            NvmlValue.MEMORY_BYTES,
            MEMORY_BYTES,
            NvmlValue.SM_MEGAHERTZ,
            345L,
            NvmlValue.MEMORY_MEGAHERTZ,
            2619L,
            NvmlValue.CLOCK_EVENT_REASONS,
            1L));
    Stream.of(NvmlValue.NVLINKS_PRESENT, NvmlValue.NVLINKS_ACTIVE)
        .forEach(links -> idle.put(links, (1L << 18) - 1));
    return idle;
  }

  public void loadDriver() {
    kernel.load("nvidia", Map.of("nvidia", MAJOR, "nvidiactl", MAJOR));
    files.put("/sys/module/nvidia/version", DRIVER);
    files.put(
        "/proc/driver/nvidia/params",
        "ModifyDeviceFiles: 1\nDeviceFileUID: 0\nDeviceFileGID: 0\nDeviceFileMode: 438");
    for (int index = 0; index < values.size(); index++) {
      kernel.bind(address(index), "nvidia");
      files.put(
          "/proc/driver/nvidia/gpus/" + address(index) + "/information",
          "Model: \t\t "
              + MODEL
              + "\nGPU UUID: \t "
              + uuid(address(index))
              + "\nDevice Minor: \t "
              + index
              + "\nGPU Excluded:\t No");
    }
  }

  public void unloadDriver() {
    kernel.unload("nvidia_uvm");
    kernel.unload("nvidia");
    files.remove("/proc/driver/nvidia");
    values.keySet().forEach(address -> kernel.bind(address, null));
  }

  /** As on a real node, each load may get another major. */
  public void loadUvm() {
    if (!kernel.isLoaded("nvidia")) {
      loadDriver();
    }
    if (!kernel.isLoaded("nvidia_uvm")) {
      kernel.load("nvidia_uvm", Map.of("nvidia-uvm", --uvmMajor));
    }
  }

  public int uvmMajor() {
    return uvmMajor;
  }

  public void makeUvmNodes() {
    kernel.makeNode("/dev/nvidia-uvm", uvmMajor, 0);
    kernel.makeNode("/dev/nvidia-uvm-tools", uvmMajor, 1);
  }

  public void removeUvmNodes() {
    files.remove("/dev/nvidia-uvm");
    files.remove("/dev/nvidia-uvm-tools");
  }

  public void set(int index, NvmlValue name, long value) {
    requireNonNull(values.get(address(index))).put(name, value);
  }

  /** Makes a value one that this GPU or driver does not support. */
  public void unset(int index, NvmlValue name) {
    requireNonNull(values.get(address(index))).remove(name);
  }

  /** Makes NVML answer for this GPU with a return code. */
  public void failWith(int index, int code) {
    codes.put(address(index), code);
  }

  public void setSerial(int index, String serial) {
    serials.put(address(index), serial);
  }

  public void failLibraryWith(int code) {
    libraryCode = code;
  }

  /** Shows a job on the first GPU, or none. */
  public void setJob(boolean running) {
    set(0, NvmlValue.HAS_PROCESSES, running ? 1 : 0);
  }

  /**
   * Starts a job's process on a GPU. A process may be put on several.
   *
   * @param job a Slurm job id, or NAMESPACE/POD
   */
  public void startJob(int index, int pid, String job) {
    usage.start(index, pid, job);
    set(index, NvmlValue.HAS_PROCESSES, 1);
  }

  /** Ends the process, on every GPU that it has. */
  public void endJob(int pid) {
    usage.end(pid).forEach(index -> set(index, NvmlValue.HAS_PROCESSES, 0));
  }

  /** The clock at which the GPU works from now on. */
  public void lockClock(int index, long megahertz) {
    lockedMegahertz.put(index, megahertz);
    set(index, NvmlValue.SM_MEGAHERTZ, megahertz);
  }

  public boolean isLibraryOpen() {
    return open;
  }

  /** Moves the readings as a training job would. */
  void work(RandomGenerator random, Duration elapsed) {
    for (int index = 0; index < values.size(); index++) {
      long busy = random.nextLong(85, 101);
      set(index, NvmlValue.BUSY_PERCENT, busy);
      set(index, NvmlValue.MEMORY_BUSY_PERCENT, busy / 2);
      set(index, NvmlValue.CELSIUS, 20 + busy / 2);
      set(index, NvmlValue.MEMORY_CELSIUS, 26 + busy / 2);
      set(index, NvmlValue.MILLIWATTS, busy * 6500 + random.nextLong(5000));
      set(index, NvmlValue.SM_MEGAHERTZ, lockedMegahertz.getOrDefault(index, 1980L));
      set(index, NvmlValue.CLOCK_EVENT_REASONS, 0);
      set(index, NvmlValue.MEMORY_USED_BYTES, MEMORY_BYTES / 10 * 9);
      usage.spend(address(index), busy * 6500, elapsed);
    }
  }

  @Override
  public NvmlSample sample(List<String> expected) {
    open = libraryCode == NvmlCode.SUCCESS;
    return open
        ? new NvmlSample(NvmlCode.SUCCESS, "12.4", expected.stream().map(this::read).toList())
        : NvmlSample.unavailable(libraryCode);
  }

  private NvmlGpu read(String address) {
    int code = codes.getOrDefault(address, NvmlCode.SUCCESS);
    return code == NvmlCode.SUCCESS
        ? new NvmlGpu(
            address,
            code,
            MODEL,
            uuid(address),
            serials.getOrDefault(
                address,
                "SIM" + Secrets.hash(uuid(address)).substring(0, 10).toUpperCase(Locale.ROOT)),
            "96.00.74.00.01",
            "sm_90",
            Map.copyOf(values.getOrDefault(address, Map.of())),
            Set.of(),
            usage.read(address, values.getOrDefault(address, Map.of())))
        : NvmlGpu.unreadable(address, code);
  }

  private String uuid(String address) {
    return uuid(node, address);
  }

  public static String uuid(String node, String address) {
    return "GPU-" + UUID.nameUUIDFromBytes((node + address).getBytes(UTF_8));
  }

  @Override
  public void release() {
    open = false;
  }
}
