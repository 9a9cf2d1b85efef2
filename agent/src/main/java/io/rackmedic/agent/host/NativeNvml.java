package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Opens the real NVML and finds its GPUs. */
final class NativeNvml implements Nvml {
  private static final int MOST_GPUS = 64;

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
      List<NvmlGpu> gpus =
          readGpus(Math.min(out.get(JAVA_INT, 0), MOST_GPUS), expected, arena, out);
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

  /** By its real path where possible, so that after an upgrade we load the new file. */
  private Optional<String> locate() {
    for (String root : List.of(OPERATOR_ROOT, "")) {
      for (String folder : LIBRARY_FOLDERS) {
        try {
          return Optional.of(paths.resolve(root + folder + "/" + LIBRARY).toRealPath().toString());
        } catch (IOException e) {
          // Not in this folder.
        }
      }
    }
    return paths.isTree() ? Optional.empty() : Optional.of(LIBRARY);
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
