package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.rackmedic.core.testing.NcclGroup;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The site's own NCCL. Any call may block for ever, so only a child with a deadline opens it. */
public final class Nccl {
  /** In place of a path: whichever the system's loader finds. */
  public static final String USUAL = "libnccl.so.2";

  /** From this version on, an id is a key of eight bytes and then a socket's address. */
  private static final int OLDEST = 21_600;

  private static final int ID_BYTES = 128;
  private static final int ADDRESS_AT = 8;
  private static final short IPV4 = 2;
  private static final short IPV6 = 10;
  private static final int INT32 = 2;
  private static final int SUM = 0;
  private static final List<String> ERRORS =
      List.of(
          "success",
          "a CUDA error",
          "a system error",
          "an internal error",
          "a bad argument",
          "bad usage",
          "a remote error",
          "in progress",
          "a timeout");

  private final NativeLibrary library;
  private final Arena arena = Arena.global();
  private final List<Long> communicators = new ArrayList<>();
  private final int version;

  public Nccl(Path root, String name) throws IOException {
    var paths = new RootedPaths(root);
    library =
        (name.equals(USUAL)
                ? paths.driverLibrary(USUAL)
                : Optional.of(paths.resolve(name).toString()))
            .flatMap(NativeLibrary::load)
            .orElseThrow(() ->
                new IOException(
                    name
                        + " cannot be loaded. Install NCCL, or name the one that your jobs use as"
                        + " 'nccl.library' in the agent's settings"));
    MemorySegment out = arena.allocate(JAVA_INT);
    call("ncclGetVersion", out.address());
    version = out.get(JAVA_INT, 0);
    if (version < OLDEST) {
      throw new IOException(
          "the test needs NCCL 2.16 or later. Name one as 'nccl.library' in the agent's settings");
    }
  }

  public String version() {
    return version / 10_000 + "." + version % 10_000 / 100 + "." + version % 100;
  }

  /** Makes a rank of each GPU, with this node's alone or with a group's. */
  public void join(List<Cuda> gpus, @Nullable NcclGroup group) throws IOException {
    MemorySegment id = arena.allocate(ID_BYTES, 8);
    gpus.getFirst().makeCurrent();
    call("ncclGetUniqueId", id.address());
    if (group != null) {
      aim(id, group);
    }
    int ranks = gpus.size() * (group == null ? 1 : group.nodes());
    int first = group == null ? 0 : gpus.size() * group.index();
    MemorySegment made = arena.allocate(JAVA_LONG, gpus.size());
    call("ncclGroupStart");
    for (int gpu = 0; gpu < gpus.size(); gpu++) {
      gpus.get(gpu).makeCurrent();
      initRank(made.address() + 8L * gpu, ranks, id, first + gpu);
    }
    call("ncclGroupEnd");
    LongStream.of(made.toArray(JAVA_LONG)).forEach(communicators::add);
  }

  /** The library's own id shows that it still has the form that we know. */
  private static void aim(MemorySegment id, NcclGroup group) throws IOException {
    short family = id.get(JAVA_SHORT, ADDRESS_AT);
    if (family != IPV4 && family != IPV6) {
      throw new IOException("this NCCL's ids have a form that Rackmedic does not know");
    }
    byte[] address = InetAddress.ofLiteral(group.root()).getAddress();
    boolean ipv4 = address.length == 4;
    id.fill((byte) 0)
        .asByteBuffer()
        .order(ByteOrder.nativeOrder())
        .putLong(group.key())
        .putShort(ipv4 ? IPV4 : IPV6)
        .order(ByteOrder.BIG_ENDIAN)
        .putShort((short) group.tcpPort())
        .put(ADDRESS_AT + (ipv4 ? 4 : 8), address);
  }

  /** The id is passed by value. */
  private void initRank(long communicator, int ranks, MemorySegment id, int rank)
      throws IOException {
    String name = "ncclCommInitRank";
    MemoryLayout idLayout =
        MemoryLayout.structLayout(MemoryLayout.sequenceLayout(ID_BYTES, JAVA_BYTE));
    MethodHandle function =
        library
            .bind(name, FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, idLayout, JAVA_INT))
            .orElseThrow(() -> lacks(name));
    int code;
    try {
      code = (int) function.invokeExact(communicator, ranks, id, rank);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call " + name, e);
    }
    check(name, code);
  }

  /** Queues a sum of 32-bit numbers. There is an address for each GPU. */
  public void allReduce(long[] from, long[] to, long bytes) throws IOException {
    call("ncclGroupStart");
    for (int gpu = 0; gpu < communicators.size(); gpu++) {
      call("ncclAllReduce", from[gpu], to[gpu], bytes / 4, INT32, SUM, communicators.get(gpu), 0);
    }
    call("ncclGroupEnd");
  }

  /** Waits until the other ranks have all that they need of this one. */
  public void leave() throws IOException {
    for (long communicator : communicators) {
      call("ncclCommDestroy", communicator);
    }
  }

  private void call(String function, long... arguments) throws IOException {
    check(function, library.call(function, arguments).orElseThrow(() -> lacks(function)));
  }

  private static IOException lacks(String function) {
    return new IOException("the library has no " + function + ", so it is not NCCL");
  }

  private void check(String function, int code) throws IOException {
    if (code != 0) {
      throw new IOException(
          function
              + " ended with "
              + (code > 0 && code < ERRORS.size() ? ERRORS.get(code) : "error " + code)
              + lastError());
    }
  }

  @SuppressWarnings("restricted")
  private String lastError() {
    Optional<MethodHandle> function =
        library.bind("ncclGetLastError", FunctionDescriptor.of(ADDRESS, JAVA_LONG));
    try {
      String text =
          ((MemorySegment) function.orElseThrow().invokeExact(0L)).reinterpret(4096).getString(0);
      return text.isBlank() ? "" : ": " + text.strip();
    } catch (Throwable e) {
      return "";
    }
  }
}
