package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Opens the real NVML and finds its GPUs. */
final class NativeNvml implements Nvml {
  private static final int MAX_GPUS = 64;

  private final RootedPaths paths;
  private @Nullable NativeLibrary library;
  private Optional<String> loadedFrom = Optional.empty();
  private volatile @Nullable Call inProgress;

  NativeNvml(RootedPaths paths) {
    this.paths = paths;
  }

  @Override
  public NvmlSample sample(List<String> expected) {
    // Only a new start reveals a library that was upgraded under the loaded module.
    if (library != null && !locate().equals(loadedFrom)) {
      release();
    }
    int opened = library == null ? open() : NvmlCode.SUCCESS;
    if (opened != NvmlCode.SUCCESS) {
      return NvmlSample.unavailable(opened);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(NvmlGpuReader.BUFFER_BYTES, 8);
      int counted = call(null, "nvmlDeviceGetCount_v2", out.address());
      if (counted != NvmlCode.SUCCESS) {
        release();
        return NvmlSample.unavailable(counted);
      }
      List<NvmlGpu> gpus = readGpus(Math.min(out.get(JAVA_INT, 0), MAX_GPUS), expected, arena, out);
      boolean known =
          call(null, "nvmlSystemGetCudaDriverVersion", out.address()) == NvmlCode.SUCCESS;
      int cuda = out.get(JAVA_INT, 0);
      return new NvmlSample(
          NvmlCode.SUCCESS, known ? cuda / 1000 + "." + cuda % 1000 / 10 : null, gpus);
    }
  }

  private List<NvmlGpu> readGpus(int count, List<String> expected, Arena arena, MemorySegment out) {
    var gpus = new TreeMap<String, NvmlGpu>();
    // By address first: then a call that hangs or fails is known to belong to this GPU.
    for (String pci : expected) {
      int code =
          call(
              pci,
              "nvmlDeviceGetHandleByPciBusId_v2",
              arena.allocateFrom(pci).address(),
              out.address());
      gpus.put(
          pci,
          code == NvmlCode.SUCCESS
              ? read(pci, out.get(JAVA_LONG, 0), out)
              : NvmlGpu.unreadable(pci, code));
    }
    // In some sandboxes the driver's files list fewer GPUs than NVML does.
    for (int index = 0; index < count && gpus.size() < count; index++) {
      if (call(null, "nvmlDeviceGetHandleByIndex_v2", index, out.address()) == NvmlCode.SUCCESS) {
        long handle = out.get(JAVA_LONG, 0);
        if (call(null, "nvmlDeviceGetPciInfo_v3", handle, out.address()) == NvmlCode.SUCCESS) {
          String pci =
              String.format(
                  Locale.ROOT,
                  "%04x:%02x:%02x.0",
                  out.get(JAVA_INT, 16),
                  out.get(JAVA_INT, 20),
                  out.get(JAVA_INT, 24));
          gpus.computeIfAbsent(pci, _ -> read(pci, handle, out));
        }
      }
    }
    return List.copyOf(gpus.values());
  }

  private NvmlGpu read(String pci, long handle, MemorySegment out) {
    return new NvmlGpuReader((function, arguments) -> call(pci, function, arguments), handle, out)
        .read(pci);
  }

  private int open() {
    loadedFrom = locate();
    library = loadedFrom.flatMap(NativeLibrary::load).orElse(null);
    if (library == null) {
      return NvmlCode.NO_LIBRARY;
    }
    int code = call(null, "nvmlInit_v2");
    if (code != NvmlCode.SUCCESS) {
      unload();
    }
    return code;
  }

  private Optional<String> locate() {
    return paths.driverLibrary(LIBRARY);
  }

  @Override
  public Optional<String> whyNotIdle(String pci) {
    int code = library == null ? open() : NvmlCode.SUCCESS;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(64, 8);
      code =
          code != NvmlCode.SUCCESS
              ? code
              : call(
                  pci,
                  "nvmlDeviceGetHandleByPciBusId_v2",
                  arena.allocateFrom(pci).address(),
                  out.address());
      return code == NvmlCode.SUCCESS
          ? whyNotIdle(pci, out.get(JAVA_LONG, 0), out)
          : Optional.of("NVML cannot say whether it is idle: " + NvmlCode.describe(code));
    }
  }

  private Optional<String> whyNotIdle(String pci, long handle, MemorySegment out) {
    if (call(pci, "nvmlDeviceGetMigMode", handle, out.address(), out.address() + 4)
            == NvmlCode.SUCCESS
        && out.get(JAVA_INT, 0) != 0) {
      return Optional.of("the GPU is in MIG mode, so CUDA cannot test it as a whole");
    }
    for (String kind : List.of("Compute", "Graphics")) {
      // With no room for a list, it answers "insufficient size" if there is any process.
      int code = NvmlCode.NO_FUNCTION;
      for (String version : List.of("_v3", "_v2", "")) {
        code =
            code != NvmlCode.NO_FUNCTION
                ? code
                : call(
                    pci,
                    "nvmlDeviceGet" + kind + "RunningProcesses" + version,
                    handle,
                    out.fill((byte) 0).address(),
                    0);
      }
      if (code == NvmlCode.INSUFFICIENT_SIZE) {
        return Optional.of("another process is using the GPU");
      }
      if (code != NvmlCode.SUCCESS && (kind.equals("Compute") || !NvmlCode.meansAbsent(code))) {
        return Optional.of("NVML cannot say whether it is idle: " + NvmlCode.describe(code));
      }
    }
    // Another container's processes may be hidden, but not their memory.
    out.fill((byte) 0).set(JAVA_INT, 0, 2 << 24 | 40);
    return call(pci, "nvmlDeviceGetMemoryInfo_v2", handle, out.address()) == NvmlCode.SUCCESS
            && out.get(JAVA_LONG, 32) > MAX_BYTES_WHEN_IDLE
        ? Optional.of((out.get(JAVA_LONG, 32) >> 20) + " MiB of the GPU's memory is in use")
        : Optional.empty();
  }

  @Override
  public Optional<Integer> pcieLanes(String pci) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(8, 8);
      long address = arena.allocateFrom(pci).address();
      boolean read =
          library != null
              && call(pci, "nvmlDeviceGetHandleByPciBusId_v2", address, out.address())
                  == NvmlCode.SUCCESS
              && call(pci, "nvmlDeviceGetCurrPcieLinkWidth", out.get(JAVA_LONG, 0), out.address())
                  == NvmlCode.SUCCESS;
      return Optional.of(out.get(JAVA_INT, 0)).filter(lanes -> read && lanes > 0);
    }
  }

  @Override
  public void release() {
    if (library != null) {
      call(null, "nvmlShutdown");
      unload();
    }
  }

  private void unload() {
    requireNonNull(library).close();
    library = null;
  }

  @Override
  public Optional<Call> callInProgress() {
    return Optional.ofNullable(inProgress);
  }

  private int call(@Nullable String gpu, String function, long... arguments) {
    inProgress = new Call(function, gpu);
    try {
      return requireNonNull(library).call(function, arguments).orElse(NvmlCode.NO_FUNCTION);
    } finally {
      inProgress = null;
    }
  }
}
