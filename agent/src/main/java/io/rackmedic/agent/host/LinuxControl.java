package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.process.ProcessLock;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Changes a machine or a host tree. */
final class LinuxControl implements HostControl {

  private final RootedPaths paths;
  private final Programs programs;
  private final QueryRunner queries;

  /** Only the programs of the action that holds the lock can keep the next action out. */
  private volatile @Nullable Thread lockedBy;

  LinuxControl(RootedPaths paths) {
    this.paths = paths;
    this.programs = new Programs(paths);
    this.queries = new QueryRunner(paths, programs);
  }

  @Override
  public boolean isPrivileged() {
    return DataFolder.runsAsRoot();
  }

  @Override
  public boolean hasProgram(String name) {
    return programs.find(name).isPresent();
  }

  @Override
  public Running start(Launch launch) {
    try {
      return programs.start(
          launch,
          Thread.currentThread().equals(lockedBy)
              ? children().standardInput()
              : new File("/dev/null"));
    } catch (IOException e) {
      return Running.ended(new Step(launch.shown(), null, Texts.reason(e)));
    }
  }

  @Override
  public Query.Answer query(Query query, BooleanSupplier cancelRequested) {
    return queries.run(query, cancelRequested);
  }

  @Override
  public String askLoopback(boolean ipv6, int port, String request, Duration deadline, int maxBytes)
      throws IOException {
    return Loopback.ask(ipv6, port, request, deadline, maxBytes);
  }

  @Override
  public String trustedScript(String path) throws IOException {
    return programs.trusted(path);
  }

  @Override
  public void pause(Duration duration) {
    try {
      Thread.sleep(duration);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public boolean isOwnTest(String pid) {
    return TestProcessMarker.of(paths).isOwn(pid);
  }

  @Override
  public void endOrphanedTests() {
    TestProcessMarker.of(paths).endOrphans();
  }

  @Override
  public void publish(String name, String text) throws IOException {
    Path file = paths.resolveParent("/run/rackmedic/" + name);
    Files.move(
        Files.setAttribute(Files.writeString(draftFor(file), text), "unix:mode", 0644),
        file,
        StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void keepForThisBoot(String name, String text) {
    try {
      Path file = paths.resolveParent("/run/rackmedic/" + name);
      try {
        Path draft =
            Files.createFile(
                draftFor(file),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      // It is only a copy.
    }
  }

  private RunningChildren children() throws IOException {
    return new RunningChildren(
        paths.resolve("/run/rackmedic").toRealPath().resolve("repair.input"));
  }

  @Override
  public void makeDeviceNode(String path, int major, int minor, Ownership ownership)
      throws IOException {
    Path node = paths.resolveParent(path);
    Path draft = draftFor(node);
    try {
      Libc.makeCharacterDevice(draft, major, minor);
      Files.setAttribute(draft, "unix:uid", ownership.user());
      Files.setAttribute(draft, "unix:gid", ownership.group());
      Files.setAttribute(draft, "unix:mode", ownership.mode());
      if (Files.isDirectory(node, LinkOption.NOFOLLOW_LINKS)) {
        // Docker leaves an empty folder where it was asked to mount a node that was missing.
        deleteEmptyFolder(node);
      }
      Files.move(draft, node, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void deleteEmptyFolder(Path folder) throws IOException {
    try {
      Files.delete(folder);
    } catch (DirectoryNotEmptyException e) {
      throw new IOException("a folder with files in it is in the way");
    }
  }

  @Override
  public void makeLink(String path, String target) throws IOException {
    Path link = paths.resolveParent(path);
    Files.move(
        Files.createSymbolicLink(draftFor(link), Path.of(target)),
        link,
        StandardCopyOption.ATOMIC_MOVE);
  }

  static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      // Whatever our umask, users must get through it.
      Files.setAttribute(Files.createDirectories(folder), "unix:mode", 0755);
    }
  }

  private static Path draftFor(Path path) throws IOException {
    Path folder = requireNonNull(path.getParent());
    makeFolder(folder);
    Path draft = folder.resolve("." + path.getFileName() + ".rackmedic");
    Files.deleteIfExists(draft);
    return draft;
  }

  @Override
  public Optional<Closeable> tryLock() throws IOException {
    makeFolder(paths.resolve("/run/rackmedic"));
    Optional<ProcessLock> lock = ProcessLock.tryOn(paths.resolve("/run/rackmedic/repair.lock"));
    if (lock.isPresent() && children().anyAlive()) {
      endOrphanedTests();
      lock.get().close();
      return Optional.empty();
    }
    lock.ifPresent(_ -> lockedBy = Thread.currentThread());
    return lock.map(held ->
        () -> {
          lockedBy = null;
          held.close();
        });
  }
}
