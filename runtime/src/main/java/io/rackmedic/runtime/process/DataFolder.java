package io.rackmedic.runtime.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A folder that one process owns: private, locked, and written so that a crash tears nothing. */
public final class DataFolder implements Storage, AutoCloseable {
  private static final String LOCK = "lock";
  private static final long LITTLE_SPACE_BYTES = 256 << 10;
  private static final FileAttribute<Set<PosixFilePermission>> PRIVATE_FILE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private final Path path;
  private final ProcessLock lock;

  private DataFolder(Path path, ProcessLock lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Where a role keeps its data unless told otherwise. */
  public static Path defaultFor(String role) {
    if (runsAsRoot()) {
      return systemWide(role);
    }
    String state = System.getenv("XDG_STATE_HOME");
    Path base =
        state == null || state.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".local", "state")
            : Path.of(state);
    return base.resolve("rackmedic").resolve(role);
  }

  public static Path systemWide(String role) {
    return Path.of("/var/lib/rackmedic", role);
  }

  public static boolean runsAsRoot() {
    try {
      return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  public static DataFolder open(Path path) {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path);
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      }
      Optional<ProcessLock> lock = ProcessLock.tryOn(path.resolve(LOCK));
      return new DataFolder(
          path,
          lock.orElseThrow(() ->
              new BadInputException(
                  "Another rackmedic process is using "
                      + path
                      + ". Stop it, or give this one its own --data.")));
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot use " + path + " for data: " + Texts.reason(e) + ". Choose another with --data.",
          e);
    }
  }

  /** Writes a file that the user named and that must not exist yet, for their eyes alone. */
  public static void writeNewPrivate(Path file, byte[] bytes) {
    try {
      Files.write(Files.createFile(file, PRIVATE_FILE), bytes);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot write "
              + file
              + ": "
              + (e instanceof FileAlreadyExistsException ? "it exists already" : Texts.reason(e))
              + ".",
          e);
    }
  }

  /** What root has made in another user's folder, the lock included, becomes that user's. */
  public void leaveToOwner(String name) throws IOException {
    for (Path file : List.of(resolve(LOCK), resolve(name))) {
      if (runsAsRoot() && Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        for (String id : List.of("unix:uid", "unix:gid")) {
          Files.setAttribute(file, id, Files.getAttribute(path, id), NOFOLLOW_LINKS);
        }
      }
    }
  }

  public Path resolve(String name) {
    return path.resolve(name);
  }

  @Override
  public Optional<String> read(String name) throws IOException {
    try {
      return Optional.of(new String(Files.readAllBytes(resolve(name)), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public void write(String name, String text) throws IOException {
    Path draft = resolve(name + ".new");
    Files.deleteIfExists(draft);
    writeFully(draft, StandardOpenOption.WRITE, text);
    Files.move(draft, resolve(name), StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel folder = FileChannel.open(path)) {
      folder.force(true);
    }
  }

  @Override
  public void append(String name, String text) throws IOException {
    writeFully(resolve(name), StandardOpenOption.APPEND, text);
  }

  @Override
  public boolean mayRefuseWrites() {
    return !Files.isWritable(path) || path.toFile().getUsableSpace() < LITTLE_SPACE_BYTES;
  }

  private static void writeFully(Path file, StandardOpenOption mode, String text)
      throws IOException {
    try (FileChannel channel = openPrivate(file, mode)) {
      ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(UTF_8));
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
      channel.force(false);
    }
  }

  static FileChannel openPrivate(Path file, StandardOpenOption mode) throws IOException {
    return FileChannel.open(file, Set.of(StandardOpenOption.CREATE, mode), PRIVATE_FILE);
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
