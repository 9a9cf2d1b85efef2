package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The real NVML, in this process. A call can hang or crash, so only a child of the agent uses this
 * class. Several threads may read at once, but none while the library is opened or closed.
 */
public final class NvmlLibrary {
  private static final int MAX_GPUS = 64;

  /** Less than any CUDA context takes. */
  private static final long MAX_BYTES_WHEN_IDLE = 128 << 20;

  /** Xids, double-bit errors, retired memory, poison, a GPU's loss and its recovery action. */
  private static final long FAULT_EVENTS = 0x2 | 0x8 | 0x400 | 0x800 | 0x2000 | 0x4000 | 0x8000;

  private static final int EVENT_WAIT_MILLIS = 60_000;

  private final Optional<String> file;
  private final Map<Thread, String> callsInProgress = new ConcurrentHashMap<>();
  private final Map<String, NvmlGpu> lastRead = new ConcurrentHashMap<>();
  private final Map<String, ActivityMeter> meters = new ConcurrentHashMap<>();
  private volatile @Nullable NativeLibrary library;

  NvmlLibrary(Optional<String> file) {
    this.file = file;
  }

  /** The library of the machine or the host tree at this root. */
  public static NvmlLibrary at(Path root) {
    return new NvmlLibrary(new RootedPaths(root).driverLibrary(Nvml.LIBRARY));
  }

  /** Opens the library if it is not open, and asks what is not about any one GPU. */
  NvmlRequest.Opened open() {
    int code = library == null ? load() : NvmlCode.SUCCESS;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(8, 8);
      code = code == NvmlCode.SUCCESS ? call("nvmlDeviceGetCount_v2", out.address()) : code;
      if (code != NvmlCode.SUCCESS) {
        return new NvmlRequest.Opened(code, 0, null);
      }
      int count = Math.min(out.get(JAVA_INT, 0), MAX_GPUS);
      boolean known = call("nvmlSystemGetCudaDriverVersion", out.address()) == NvmlCode.SUCCESS;
      int cuda = out.get(JAVA_INT, 0);
      return new NvmlRequest.Opened(
          code, count, known ? cuda / 1000 + "." + cuda % 1000 / 10 : null);
    }
  }

  private int load() {
    library = file.flatMap(NativeLibrary::load).orElse(null);
    int code = call("nvmlInit_v2");
    if (code != NvmlCode.SUCCESS) {
      unload();
    }
    return code;
  }

  /** The PCI addresses of the first GPUs, as far as they answer. */
  List<String> addresses(int count) {
    var addresses = new ArrayList<String>();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(128, 8);
      for (int index = 0; index < count; index++) {
        if (call("nvmlDeviceGetHandleByIndex_v2", index, out.address()) == NvmlCode.SUCCESS
            && call("nvmlDeviceGetPciInfo_v3", out.get(JAVA_LONG, 0), out.address())
                == NvmlCode.SUCCESS) {
          addresses.add(
              String.format(
                  Locale.ROOT,
                  "%04x:%02x:%02x.0",
                  out.get(JAVA_INT, 16),
                  out.get(JAVA_INT, 20),
                  out.get(JAVA_INT, 24)));
        }
      }
    }
    return addresses;
  }

  public NvmlGpu read(String pci) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(NvmlGpuReader.BUFFER_BYTES, 8);
      int code = findGpu(pci, arena, out);
      NvmlGpu gpu =
          code == NvmlCode.SUCCESS
              ? new NvmlGpuReader(this::call, out.get(JAVA_LONG, 0), out).read(pci)
              : NvmlGpu.unreadable(pci, code);
      lastRead.put(pci, gpu);
      return gpu;
    }
  }

  NvmlUsage readUsage(String pci, boolean onlyActivity) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(NvmlUsageReader.BUFFER_BYTES, 8);
      NvmlGpu gpu = lastRead.get(pci);
      if (gpu == null || findGpu(pci, arena, out) != NvmlCode.SUCCESS) {
        return NvmlUsage.UNKNOWN;
      }
      long handle = out.get(JAVA_LONG, 0);
      ActivityMeter meter = meters.computeIfAbsent(pci, _ -> new ActivityMeter(this::call));
      return onlyActivity
          ? meter.read(gpu, handle, out)
          : new NvmlUsageReader(this::call, handle, out).read(gpu, meter);
    }
  }

  /** Leaves the GPU's handle at the start of {@code out}. */
  private int findGpu(String pci, Arena arena, MemorySegment out) {
    return call(
        "nvmlDeviceGetHandleByPciBusId_v2", arena.allocateFrom(pci).address(), out.address());
  }

  /** Runs the listener at each event that may be a fault. Returns only if there can be no more. */
  void followEvents(List<String> gpus, Runnable listener) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(64, 8);
      if (call("nvmlEventSetCreate", out.address()) != NvmlCode.SUCCESS) {
        return;
      }
      long events = out.get(JAVA_LONG, 0);
      for (String pci : gpus) {
        if (findGpu(pci, arena, out) == NvmlCode.SUCCESS) {
          register(out.get(JAVA_LONG, 0), events, out);
        }
      }
      int code;
      do {
        code = call("nvmlEventSetWait_v2", events, out.address(), EVENT_WAIT_MILLIS);
        if (code != NvmlCode.TIMEOUT && code != NvmlCode.NO_FUNCTION) {
          listener.run();
        }
      } while (code == NvmlCode.SUCCESS || code == NvmlCode.TIMEOUT);
    }
  }

  /** NVML refuses the whole request if the GPU lacks one of its events. */
  private void register(long gpu, long events, MemorySegment out) {
    if (call("nvmlDeviceGetSupportedEventTypes", gpu, out.address()) == NvmlCode.SUCCESS) {
      call("nvmlDeviceRegisterEvents", gpu, out.get(JAVA_LONG, 0) & FAULT_EVENTS, events);
    }
  }

  /**
   * Why the GPU must not be loaded: a process has it, or that cannot be ruled out.
   *
   * @param migInstance whether one of its MIG instances is to be loaded, and not the whole GPU
   */
  public Optional<String> whyNotIdle(String pci, boolean migInstance) {
    int code = open().code();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(64, 8);
      code = code == NvmlCode.SUCCESS ? findGpu(pci, arena, out) : code;
      return code == NvmlCode.SUCCESS
          ? whyNotIdle(out.get(JAVA_LONG, 0), migInstance, out)
          : Optional.of("NVML cannot say whether it is idle: " + NvmlCode.describe(code));
    }
  }

  private Optional<String> whyNotIdle(long gpu, boolean migInstance, MemorySegment out) {
    if (!migInstance
        && call("nvmlDeviceGetMigMode", gpu, out.address(), out.address() + 4) == NvmlCode.SUCCESS
        && out.get(JAVA_INT, 0) != 0) {
      return Optional.of("the GPU is in MIG mode, and has no instance on which CUDA could run");
    }
    for (String kind : List.of("Compute", "Graphics")) {
      int code = new NvmlGpuReader(this::call, gpu, out).askForProcesses(kind);
      if (code == NvmlCode.INSUFFICIENT_SIZE) {
        return Optional.of("another process is using the GPU");
      }
      if (code != NvmlCode.SUCCESS && (kind.equals("Compute") || !NvmlCode.meansAbsent(code))) {
        return Optional.of("NVML cannot say whether it is idle: " + NvmlCode.describe(code));
      }
    }
    // Idle MIG instances use memory. So does Linux where the GPU is a NUMA node, as on Grace.
    if (migInstance || call("nvmlDeviceGetNumaNodeId", gpu, out.address()) == NvmlCode.SUCCESS) {
      return Optional.empty();
    }
    // Another container's processes may be hidden, but not their memory.
    out.fill((byte) 0).set(JAVA_INT, 0, 2 << 24 | 40);
    return call("nvmlDeviceGetMemoryInfo_v2", gpu, out.address()) == NvmlCode.SUCCESS
            && out.get(JAVA_LONG, 32) > MAX_BYTES_WHEN_IDLE
        ? Optional.of((out.get(JAVA_LONG, 32) >> 20) + " MiB of the GPU's memory is in use")
        : Optional.empty();
  }

  /** The UUIDs of its MIG devices, or none if they cannot be listed. */
  public List<String> migDevices(String pci) {
    var uuids = new ArrayList<String>();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(128, 8);
      boolean found =
          open().code() == NvmlCode.SUCCESS && findGpu(pci, arena, out) == NvmlCode.SUCCESS;
      long gpu = out.get(JAVA_LONG, 0);
      int slots =
          found && call("nvmlDeviceGetMaxMigDeviceCount", gpu, out.address()) == NvmlCode.SUCCESS
              ? Math.min(out.get(JAVA_INT, 0), MAX_GPUS)
              : 0;
      for (int slot = 0; slot < slots; slot++) {
        if (call("nvmlDeviceGetMigDeviceHandleByIndex", gpu, slot, out.address())
                == NvmlCode.SUCCESS
            && call("nvmlDeviceGetUUID", out.get(JAVA_LONG, 0), out.address(), out.byteSize())
                == NvmlCode.SUCCESS) {
          uuids.add(out.getString(0));
        }
      }
    }
    return uuids;
  }

  /** The present width of the GPU's PCIe link, if the library is open and knows it. */
  public Optional<Integer> pcieLanes(String pci) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(8, 8);
      boolean read =
          findGpu(pci, arena, out) == NvmlCode.SUCCESS
              && call("nvmlDeviceGetCurrPcieLinkWidth", out.get(JAVA_LONG, 0), out.address())
                  == NvmlCode.SUCCESS;
      return Optional.of(out.get(JAVA_INT, 0)).filter(lanes -> read && lanes > 0);
    }
  }

  /** Lets go of the GPUs' device nodes. */
  void close() {
    meters.values().forEach(ActivityMeter::free);
    meters.clear();
    call("nvmlShutdown");
    unload();
  }

  private void unload() {
    Optional.ofNullable(library).ifPresent(NativeLibrary::close);
    library = null;
  }

  /** The function that the thread is in. */
  @Nullable String callOf(Thread thread) {
    return callsInProgress.get(thread);
  }

  private int call(String function, long... arguments) {
    NativeLibrary loaded = library;
    if (loaded == null) {
      return NvmlCode.NO_LIBRARY;
    }
    callsInProgress.put(Thread.currentThread(), function);
    try {
      return loaded.call(function, arguments).orElse(NvmlCode.NO_FUNCTION);
    } finally {
      callsInProgress.remove(Thread.currentThread());
    }
  }
}
