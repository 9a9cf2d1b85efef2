package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;

/** The system calls that Java lacks. They go by number: glibc before 2.33 exports no mknod. */
@SuppressWarnings("restricted")
final class Libc {
  private static final String PROCESSOR = System.getProperty("os.arch");
  private static final long CURRENT_FOLDER = -100;
  private static final long CHARACTER_DEVICE = 0020000;

  private static final long READ_WRITE = 02;
  private static final long NON_BLOCKING = 04000;
  private static final long CLOSE_ON_EXEC = 02000000;
  private static final long PATH_ONLY = 010000000;
  private static final long RESOLVE_NO_LINKS = 0x04;

  private static final short POLL_IN = 1;
  private static final long ABSENT = -2;
  private static final long INTERRUPTED = -4;
  private static final long TRY_AGAIN = -11;
  private static final long BROKEN_PIPE = -32;
  private static final long NO_BUFFER_SPACE = -105;
  private static final int NETLINK = 16;
  private static final long DATAGRAMS = 2;

  /** What {@link #read} returns when a socket's queue has overflowed. */
  static final int MESSAGES_LOST = -1;

  private Libc() {}

  private enum Call {
    MKNODAT(259, 33),
    OPENAT(257, 56),
    OPENAT2(437, 437),
    READ(0, 63),
    PPOLL(271, 73),
    SOCKET(41, 198),
    BIND(49, 200),
    CLOSE(3, 57);

    private final int onX86;
    private final int onArm;

    Call(int onX86, int onArm) {
      this.onX86 = onX86;
      this.onArm = onArm;
    }

    long number() throws IOException {
      return switch (PROCESSOR) {
        case "amd64" -> onX86;
        case "aarch64" -> onArm;
        default -> throw new IOException("the processor " + PROCESSOR + " is not supported");
      };
    }
  }

  /** Apart, so that only a process that makes a call pays for linking it. */
  private static final class Linked {
    static final MemoryLayout STATE = Linker.Option.captureStateLayout();
    static final long ERRNO = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    static final MethodHandle SYSCALL =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                Linker.Option.firstVariadicArg(1),
                Linker.Option.captureCallState("errno"));
  }

  // The kernel's encoding: 12 bits of major, and 20 of minor on both sides of it.
  static int major(long device) {
    return (int) ((device >> 8) & 0xfff);
  }

  static int minor(long device) {
    return (int) ((device & 0xff) | ((device >> 12) & 0xfff00));
  }

  static void makeCharacterDevice(Path path, int major, int minor) throws IOException {
    long device = (minor & 0xffL) | ((major & 0xfffL) << 8) | ((minor & 0xfff00L) << 12);
    try (Arena arena = Arena.ofConfined()) {
      require(
          call(
              arena,
              Call.MKNODAT,
              CURRENT_FOLDER,
              arena.allocateFrom(path.toString()).address(),
              CHARACTER_DEVICE,
              device));
    }
  }

  static int openWithoutBlocking(Path path, boolean forWritingToo) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return (int)
          require(
              call(
                  arena,
                  Call.OPENAT,
                  CURRENT_FOLDER,
                  arena.allocateFrom(path.toString()).address(),
                  NON_BLOCKING | CLOSE_ON_EXEC | (forWritingToo ? READ_WRITE : 0),
                  0));
    }
  }

  /** A socket on which a read waits for the next broadcast to one of these groups. */
  static int openNetlink(int protocol, int groups) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      int socket =
          (int) require(call(arena, Call.SOCKET, NETLINK, DATAGRAMS | CLOSE_ON_EXEC, protocol, 0));
      MemorySegment address = arena.allocateFrom(JAVA_INT, NETLINK, 0, groups);
      long bound = call(arena, Call.BIND, socket, address.address(), address.byteSize(), 0);
      if (bound < 0) {
        close(socket);
        require(bound);
      }
      return socket;
    }
  }

  /** What one look at an absolute path shows, following no link. */
  enum Sight {
    THERE,
    ABSENT,
    /** There is a link on the way, or anything else is amiss, or Linux is older than 5.6. */
    UNCLEAR
  }

  /** A tree is looked at a hundred times a second, so each thread keeps the memory for that. */
  private record Room(MemorySegment state, MemorySegment how, MemorySegment path, ByteBuffer text) {
    static final ThreadLocal<Room> OWN = ThreadLocal.withInitial(Room::make);

    static Room make() {
      Arena arena = Arena.ofAuto();
      MemorySegment path = arena.allocate(1024);
      return new Room(
          arena.allocate(Linked.STATE),
          arena.allocateFrom(JAVA_LONG, PATH_ONLY | CLOSE_ON_EXEC, 0, RESOLVE_NO_LINKS),
          path,
          path.asByteBuffer());
    }
  }

  static Sight look(String path) throws IOException {
    Room room = Room.OWN.get();
    byte[] text = path.getBytes(UTF_8);
    if (text.length >= room.text.capacity() || path.indexOf('\0') >= 0) {
      return Sight.UNCLEAR;
    }
    room.text.put(0, text).put(text.length, (byte) 0);
    long descriptor =
        call(
            room.state,
            Call.OPENAT2,
            CURRENT_FOLDER,
            room.path.address(),
            room.how.address(),
            room.how.byteSize());
    if (descriptor < 0) {
      return descriptor == ABSENT ? Sight.ABSENT : Sight.UNCLEAR;
    }
    require(call(room.state, Call.CLOSE, descriptor, 0, 0, 0));
    return Sight.THERE;
  }

  /** Returns 0 if there is nothing to read. */
  static int read(int descriptor, MemorySegment buffer) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      while (true) {
        long result = call(arena, Call.READ, descriptor, buffer.address(), buffer.byteSize(), 0);
        if (result == NO_BUFFER_SPACE) {
          return MESSAGES_LOST;
        }
        // From /dev/kmsg a broken pipe means that records were overwritten, and the next read goes
        // on.
        if (result != BROKEN_PIPE && result != INTERRUPTED) {
          return result == TRY_AGAIN ? 0 : (int) require(result);
        }
      }
    }
  }

  static void awaitInput(int descriptor, Duration atMost) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long result =
          call(
              arena,
              Call.PPOLL,
              arena.allocateFrom(JAVA_INT, descriptor, POLL_IN).address(),
              1,
              arena.allocateFrom(JAVA_LONG, atMost.toSeconds(), atMost.toNanosPart()).address(),
              0);
      require(result == INTERRUPTED ? 0 : result);
    }
  }

  static void close(int descriptor) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      require(call(arena, Call.CLOSE, descriptor, 0, 0, 0));
    }
  }

  /** Returns the result, or the error number negated. */
  private static long call(Arena arena, Call call, long first, long second, long third, long fourth)
      throws IOException {
    return call(arena.allocate(Linked.STATE), call, first, second, third, fourth);
  }

  private static long call(
      MemorySegment state, Call call, long first, long second, long third, long fourth)
      throws IOException {
    long number = call.number();
    try {
      long result = (long) Linked.SYSCALL.invokeExact(state, number, first, second, third, fourth);
      return result < 0 ? -state.get(JAVA_INT, Linked.ERRNO) : result;
    } catch (Throwable e) {
      throw new IOException("cannot call " + call, e);
    }
  }

  private static long require(long result) throws IOException {
    if (result >= 0) {
      return result;
    }
    throw new IOException(
        switch ((int) -result) {
          case 1, 13 -> "permission denied";
          case 2 -> "no such file or directory";
          case 28 -> "no space left on device";
          case 30 -> "read-only file system";
          default -> "error number " + -result;
        });
  }
}
