package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.text.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The files of a machine or a host tree. */
final class LinuxFiles implements HostFiles {
  private static final int TYPE_BITS = 0170000;

  private final RootedPaths paths;

  LinuxFiles(RootedPaths paths) {
    this.paths = paths;
  }

  @Override
  public byte[] bytes(String path, int limit) throws IOException {
    try (InputStream in = Files.newInputStream(paths.resolve(path))) {
      // Not readNBytes(limit), which trusts the size that /proc and /sys make up.
      var all = new ByteArrayOutputStream();
      byte[] chunk = new byte[Math.min(limit, 4096)];
      while (all.size() < limit) {
        int count = in.read(chunk, 0, Math.min(chunk.length, limit - all.size()));
        if (count <= 0) {
          break;
        }
        all.write(chunk, 0, count);
      }
      return all.toByteArray();
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(paths.resolve(folder))) {
      return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (IOException | UncheckedIOException e) {
      throw new IOException("cannot list " + folder + ": " + Texts.reason(e));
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

  @Override
  public Optional<String> linkName(String path) {
    try {
      Path target = Files.readSymbolicLink(paths.resolveParent(path));
      // A target that ends in dots has its name only once it has been followed.
      Path named =
          target.endsWith("..") || target.endsWith(".") ? paths.resolve(path).toRealPath() : target;
      return Optional.ofNullable(named.getFileName()).map(Path::toString);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<FileStatus> status(String path) throws IOException {
    Map<String, Object> attributes;
    try {
      attributes = Files.readAttributes(paths.resolve(path), "unix:mode,rdev");
    } catch (NoSuchFileException e) {
      return Optional.empty();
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
