package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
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
  private static final long UNNAMED_FILE = PROCESSOR.equals("aarch64") ? 020040000 : 020200000;
  private static final long OPEN_TREE_CLONE = 1;
  private static final long NVME_ADMIN_COMMAND = 0xc0484e41L;

  /** Room for a struct statfs or a struct stat. */
  private static final int STATUS_WORDS = 32;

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
    CLOSE(3, 57),
    IOCTL(16, 29),
    STATFS(137, 43),
    FSTATFS(138, 44),
    FSTATAT(262, 79),
    OPEN_TREE(428, 428);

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

  /** The first call takes seconds on a busy node, which must not count as a device's silence. */
  static void link() throws IOException {
    var _ = statusOfDisk("/proc");
  }

  /** XFS still tells its size after it has shut down, but no longer tells of its root folder. */
  static FilesystemStatus statusOfDisk(String path) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(path).address();
      long stat = arena.allocate(JAVA_LONG, STATUS_WORDS).address();
      long result = call(arena, Call.FSTATAT, CURRENT_FOLDER, name, stat, 0);
      return result < 0
          ? new FilesystemStatus.Failed((int) -result)
          : usage(arena, Call.STATFS, name);
    }
  }

  /** Makes a file with no name, which is gone when it is closed. Returns the error number, or 0. */
  static int tryToWrite(String folder) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(folder).address();
      long file =
          call(
              arena,
              Call.OPENAT,
              CURRENT_FOLDER,
              name,
              UNNAMED_FILE | READ_WRITE | CLOSE_ON_EXEC,
              0600);
      if (file < 0) {
        return (int) -file;
      }
      close((int) file);
      return 0;
    }
  }

  /**
   * A call that waits keeps its mount busy, so that umount fails. So it goes to a private copy of
   * the mount, which takes root and Linux 5.2.
   */
  static FilesystemStatus statusOfCopy(String path) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(path).address();
      long copy =
          call(arena, Call.OPEN_TREE, CURRENT_FOLDER, name, OPEN_TREE_CLONE | CLOSE_ON_EXEC, 0);
      if (copy < 0) {
        return usage(arena, Call.STATFS, name);
      }
      try {
        return usage(arena, Call.FSTATFS, copy);
      } finally {
        close((int) copy);
      }
    }
  }

  private static FilesystemStatus usage(Arena arena, Call statfs, long target) throws IOException {
    MemorySegment answer = arena.allocate(JAVA_LONG, STATUS_WORDS);
    long result = call(arena, statfs, target, answer.address(), 0, 0);
    if (result < 0) {
      return new FilesystemStatus.Failed((int) -result);
    }
    // The type, block size, blocks, free and available ones, inodes, free ones, id, name length
    // and the unit of the counts of blocks.
    long[] fields = answer.toArray(JAVA_LONG);
    long unit = fields[9];
    return new FilesystemStatus.Usage(
        Math.max(0, fields[2] * unit),
        Math.max(0, fields[4] * unit),
        Math.max(0, fields[5]),
        Math.max(0, fields[6]));
  }

  /** Sends Get Log Page for the whole drive's SMART log, in a struct nvme_passthru_cmd. */
  static byte[] nvmeHealthLog(Path controller) throws IOException {
    int descriptor = openWithoutBlocking(controller, false);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment page = arena.allocate(HostFiles.NVME_LOG_BYTES, 4096);
      MemorySegment command = arena.allocate(72, 8);
      command.set(JAVA_BYTE, 0, (byte) 0x02);
      command.set(JAVA_INT, 4, -1);
      command.set(JAVA_LONG, 24, page.address());
      command.set(JAVA_INT, 36, HostFiles.NVME_LOG_BYTES);
      command.set(JAVA_INT, 40, ((HostFiles.NVME_LOG_BYTES / 4 - 1) << 16) | 0x02);
      long status =
          require(call(arena, Call.IOCTL, descriptor, NVME_ADMIN_COMMAND, command.address(), 0));
      if (status != 0) {
        throw new IOException("the drive answered with status " + status);
      }
      return page.toArray(JAVA_BYTE);
    } finally {
      close(descriptor);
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
