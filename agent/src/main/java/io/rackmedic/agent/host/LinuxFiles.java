package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNull;

import io.netty.util.NetUtil;
import io.rackmedic.core.text.Texts;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of a machine or a host tree. */
final class LinuxFiles implements HostFiles {
  private static final int TYPE_BITS = 0170000;

  private static final int PAGE_BYTES = 4096;

  private final RootedPaths paths;

  /** A tree has stand-ins in place of these. */
  private final @Nullable StorageCalls storage;

  LinuxFiles(RootedPaths paths) {
    this.paths = paths;
    this.storage = paths.isTree() ? null : new StorageCalls(paths);
  }

  @Override
  public byte[] bytes(String path, int limit) throws IOException {
    try (InputStream in = open(path)) {
      // Not readNBytes(limit), which trusts the size that /proc and /sys make up.
      byte[] all = new byte[Math.min(limit, PAGE_BYTES)];
      int size = 0;
      for (int count = 0; count >= 0 && size < limit; size += Math.max(0, count)) {
        all = size < all.length ? all : Arrays.copyOf(all, (int) Math.min(limit, 2L * size));
        count = in.read(all, size, all.length - size);
      }
      return Arrays.copyOf(all, size);
    }
  }

  @Override
  public byte[] bytesAt(String path, int offset, int length) throws IOException {
    try (var file = new RandomAccessFile(existing(path), "r")) {
      file.seek(offset);
      byte[] bytes = new byte[length];
      return Arrays.copyOf(bytes, Math.max(0, file.read(bytes)));
    }
  }

  /** java.io is the lighter, but only java.nio tells one failure from another. */
  private InputStream open(String path) throws IOException {
    File file = existing(path);
    try {
      return new FileInputStream(file);
    } catch (FileNotFoundException e) {
      if (isAbsent(file)) {
        throw new NoSuchFileException(path);
      }
      return Files.newInputStream(paths.resolve(path));
    }
  }

  private File existing(String path) throws IOException {
    File file = paths.resolveForReading(path);
    if (file == null) {
      throw new NoSuchFileException(path);
    }
    return file;
  }

  /** As opposed to hidden by a folder that we may not enter. */
  private static boolean isAbsent(File file) {
    File parent = file.getParentFile();
    return !file.exists() && (parent == null || parent.canExecute() || isAbsent(parent));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    File file = paths.resolveForReading(folder);
    if (file == null) {
      return List.of();
    }
    String[] names = file.list();
    if (names != null || isAbsent(file)) {
      return names == null ? List.of() : Stream.of(names).sorted().toList();
    }
    try (Stream<Path> entries = Files.list(paths.resolve(folder))) {
      return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (IOException | UncheckedIOException e) {
      throw new IOException("cannot list " + folder + ": " + Texts.reason(e));
    }
  }

  @Override
  public void follow(ChangeListener listener) {
    new FolderWatcher(paths).start(listener);
    if (!paths.isTree()) {
      Stream.of(NetlinkWatcher.values()).forEach(watcher -> watcher.start(listener));
    }
  }

  @Override
  public KernelLog openKernelLog() throws IOException {
    Path path = paths.resolve(KernelLog.PATH);
    FileStatus.Type type =
        status(KernelLog.PATH).orElseThrow(() -> new NoSuchFileException(KernelLog.PATH)).type();
    if (type == FileStatus.Type.REGULAR_FILE) {
      return new FileKernelLog(path);
    }
    if (type == FileStatus.Type.SPECIAL_FILE
        || (type == FileStatus.Type.CHARACTER_DEVICE && !paths.isTree())) {
      return new DeviceKernelLog(path, type == FileStatus.Type.SPECIAL_FILE);
    }
    throw new IOException("in a host tree it must be a FIFO or a plain file");
  }

  @Override
  public boolean hasAddress(String networkInterface) throws IOException {
    if (paths.isTree()) {
      return HostFiles.super.hasAddress(networkInterface);
    }
    NetworkInterface found = NetworkInterface.getByName(networkInterface);
    // A link-local address is the kernel's own doing.
    return found != null
        && found.inetAddresses().anyMatch(address -> !address.isLinkLocalAddress());
  }

  /** Link-local ones come last, since a node has one for each of its pods. */
  @Override
  public List<String> addresses() throws IOException {
    return paths.isTree()
        ? HostFiles.super.addresses()
        : NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(address -> !address.isLoopbackAddress())
            .sorted(Comparator.comparing(InetAddress::isLinkLocalAddress))
            .map(NetUtil::toAddressString)
            .toList();
  }

  @Override
  public Map<String, FilesystemStatus> filesystems(List<FilesystemQuery> queries) {
    return storage == null ? HostFiles.super.filesystems(queries) : storage.filesystems(queries);
  }

  @Override
  public Map<String, byte[]> nvmeHealthLogs(List<String> controllers) throws IOException {
    return storage == null
        ? HostFiles.super.nvmeHealthLogs(controllers)
        : storage.healthLogs(controllers);
  }

  @Override
  public Optional<String> linkName(String path) {
    try {
      int slash = path.lastIndexOf('/');
      File folder = paths.resolveForReading(path.substring(0, Math.max(1, slash)));
      if (folder == null || !folder.exists()) {
        return Optional.empty();
      }
      Path target = Files.readSymbolicLink(folder.toPath().resolve(path.substring(slash + 1)));
      // A target that ends in dots has its name only once it has been followed.
      Path named =
          target.endsWith("..") || target.endsWith(".") ? paths.resolve(path).toRealPath() : target;
      return Optional.ofNullable(named.getFileName()).map(Path::toString);
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean exists(String path) {
    try {
      File file = paths.resolveForReading(path);
      return file != null && file.exists();
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public Optional<FileStatus> status(String path) throws IOException {
    Map<String, Object> attributes;
    try {
      attributes = Files.readAttributes(existing(path).toPath(), "unix:mode,rdev");
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (InvalidPathException e) {
      throw new IOException("not a valid path", e);
    }
    int mode = (Integer) requireNonNull(attributes.get("mode"));
    long device = (Long) requireNonNull(attributes.get("rdev"));
    FileStatus.Type type =
        switch (mode & TYPE_BITS) {
          case 0020000 -> FileStatus.Type.CHARACTER_DEVICE;
          case 0060000 -> FileStatus.Type.BLOCK_DEVICE;
          case 0040000 -> FileStatus.Type.DIRECTORY;
          case 0100000 -> FileStatus.Type.REGULAR_FILE;
          default -> FileStatus.Type.SPECIAL_FILE;
        };
    return Optional.of(new FileStatus(type, Libc.major(device), Libc.minor(device), mode & 0777));
  }
}
