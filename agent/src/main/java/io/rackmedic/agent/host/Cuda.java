package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One GPU through the CUDA driver API. Only a short-lived child opens it, so nothing is ever freed.
 */
public final class Cuda {
  private static final String LIBRARY = "libcuda.so.1";
  private static final int OUT_OF_MEMORY = 2;
  private static final int PEER_ACCESS_IS_ON = 704;
  private static final int MOST_SHARED_BYTES = 8;

  private final NativeLibrary library;
  private final Arena arena = Arena.global();
  private final MemorySegment out = arena.allocate(256, 8);
  private final long device;
  private long context;
  private long module;
  private int sharedBytes;

  /** A call that did not succeed. */
  public static final class CallException extends IOException {
    private static final long serialVersionUID = 1;
    private final int code;

    CallException(String message, int code) {
      super(message);
      this.code = code;
    }

    /** An uncorrectable error, or a trap in kernels that are known to be right. */
    public boolean blamesGpu() {
      return code == 214
          || code == 220
          || code == 226
          || code == 700
          || (code >= 714 && code <= 719);
    }
  }

  /**
   * Makes a context on the GPU.
   *
   * @param pci null for the only visible device, such as a MIG instance
   */
  public Cuda(Path root, @Nullable String pci) throws IOException {
    var paths = new RootedPaths(root);
    // A driver container's folder is on no search path, so the compiler must be there already.
    var _ = paths.driverLibrary("libnvidia-ptxjitcompiler.so.1").flatMap(NativeLibrary::load);
    library =
        paths
            .driverLibrary(LIBRARY)
            .flatMap(NativeLibrary::load)
            .orElseThrow(() ->
                new IOException(LIBRARY + " is not installed: it comes with NVIDIA's driver"));
    call("cuInit", 0);
    if (pci == null) {
      call("cuDeviceGet", out.address(), 0);
    } else {
      call("cuDeviceGetByPCIBusId", out.address(), arena.allocateFrom(pci).address());
    }
    device = out.get(JAVA_INT, 0);
    call("cuDevicePrimaryCtxRetain", out.address(), device);
    context = out.get(JAVA_LONG, 0);
  }

  /**
   * For a library that works on the thread's current GPU. This class's own calls do it by
   * themselves.
   */
  public void makeCurrent() throws IOException {
    call("cuCtxSetCurrent", context);
  }

  /** Lets this GPU reach the other's memory. Without that, copies go through the host. */
  public boolean reach(Cuda peer) throws IOException {
    call("cuDeviceCanAccessPeer", out.address(), device, peer.device);
    if (out.get(JAVA_INT, 0) == 0) {
      return false;
    }
    try {
      call("cuCtxEnablePeerAccess", peer.context, 0);
      return true;
    } catch (CallException e) {
      if (e.blamesGpu()) {
        throw e;
      }
      return e.code == PEER_ACCESS_IS_ON;
    }
  }

  public void copyTo(Cuda peer, long to, long from, long bytes) throws IOException {
    call("cuMemcpyPeerAsync", to, peer.context, from, context, bytes, 0);
  }

  public String name() throws IOException {
    call("cuDeviceGetName", out.address(), 200, device);
    return out.getString(0);
  }

  /** By its number in {@code CUdevice_attribute}. */
  public int attribute(int number) throws IOException {
    call("cuDeviceGetAttribute", out.address(), number, device);
    return out.get(JAVA_INT, 0);
  }

  /** As in 12040 for 12.4. */
  public int driverVersion() throws IOException {
    call("cuDriverGetVersion", out.address());
    return out.get(JAVA_INT, 0);
  }

  /** Bytes of the GPU's memory. */
  public record Memory(long free, long total) {}

  public Memory memory() throws IOException {
    call("cuMemGetInfo_v2", out.address(), out.address() + 8);
    return new Memory(out.get(JAVA_LONG, 0), out.get(JAVA_LONG, 8));
  }

  /** Its address on the GPU, or empty if there is no room. */
  public Optional<Long> allocate(long bytes) throws IOException {
    try {
      call("cuMemAlloc_v2", out.address(), bytes);
      return Optional.of(out.get(JAVA_LONG, 0));
    } catch (CallException e) {
      if (e.code == OUT_OF_MEMORY) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Host memory that the GPU can reach without a staging copy. */
  @SuppressWarnings("restricted")
  public MemorySegment allocatePinned(long bytes) throws IOException {
    call("cuMemHostAlloc", out.address(), bytes, 0);
    return MemorySegment.ofAddress(out.get(JAVA_LONG, 0)).reinterpret(bytes);
  }

  /** The driver compiles it for this GPU. */
  public void load(String ptx) throws IOException {
    call("cuModuleLoadData", out.address(), arena.allocateFrom(ptx).address());
    module = out.get(JAVA_LONG, 0);
  }

  /** Each block of the later launches gets this much. Over 48 KiB, a kernel must be allowed it. */
  public void useSharedMemory(String kernel, int bytes) throws IOException {
    call("cuModuleGetFunction", out.address(), module, arena.allocateFrom(kernel).address());
    call("cuFuncSetAttribute", out.get(JAVA_LONG, 0), MOST_SHARED_BYTES, bytes);
    sharedBytes = bytes;
  }

  /** Queues a kernel whose parameters are all 64 bits wide. */
  public void launch(String kernel, int blocks, int threads, long... parameters)
      throws IOException {
    try (Arena call = Arena.ofConfined()) {
      call("cuModuleGetFunction", out.address(), module, call.allocateFrom(kernel).address());
      long values = call.allocateFrom(JAVA_LONG, parameters).address();
      long pointers =
          call.allocateFrom(
                  JAVA_LONG,
                  LongStream.range(0, parameters.length).map(i -> values + 8 * i).toArray())
              .address();
      call(
          "cuLaunchKernel",
          out.get(JAVA_LONG, 0),
          blocks,
          1,
          1,
          threads,
          1,
          1,
          sharedBytes,
          0,
          pointers,
          0);
    }
  }

  /** Copies are queued like kernels, and with one address space the driver knows which way. */
  public void copy(long to, long from, long bytes) throws IOException {
    call("cuMemcpyAsync", to, from, bytes, 0);
  }

  public void synchronize() throws IOException {
    call("cuCtxSynchronize");
  }

  /** Work for the GPU's queue. */
  public interface Work {
    void queue() throws IOException;
  }

  /** How long the work takes, by the GPU's own clock. */
  public double seconds(Work work) throws IOException {
    long start = event();
    long end = event();
    call("cuEventRecord", start, 0);
    work.queue();
    call("cuEventRecord", end, 0);
    synchronize();
    call("cuEventElapsedTime", out.address(), start, end);
    return out.get(JAVA_FLOAT, 0) / 1000.0;
  }

  private long event() throws IOException {
    call("cuEventCreate", out.address(), 0);
    return out.get(JAVA_LONG, 0);
  }

  @SuppressWarnings("restricted")
  private void call(String function, long... arguments) throws IOException {
    if (context != 0) {
      // One thread may drive several GPUs.
      var _ = library.call("cuCtxSetCurrent", context);
    }
    int code =
        library
            .call(function, arguments)
            .orElseThrow(() -> new IOException(LIBRARY + " has no " + function));
    if (code != 0) {
      boolean named = library.call("cuGetErrorName", code, out.address()).orElse(1) == 0;
      throw new CallException(
          function
              + " returned "
              + code
              + (named
                  ? " ("
                      + MemorySegment.ofAddress(out.get(JAVA_LONG, 0)).reinterpret(200).getString(0)
                      + ")"
                  : ""),
          code);
    }
  }
}
