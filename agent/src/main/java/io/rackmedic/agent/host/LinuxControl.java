package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.process.DataFolder;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes a machine or a host tree. */
final class LinuxControl implements HostControl {
  private static final List<String> PROGRAM_FOLDERS =
      List.of("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin");
  private static final int MOST_OUTPUT_BYTES = 4000;

  private final RootedPaths paths;
  private volatile boolean locked;

  LinuxControl(RootedPaths paths) {
    this.paths = paths;
  }

  @Override
  public boolean isPrivileged() {
    return DataFolder.runsAsRoot();
  }

  @Override
  public boolean hasProgram(String name) {
    return find(name).isPresent();
  }

  private Optional<Path> find(String name) {
    for (String folder : PROGRAM_FOLDERS) {
      try {
        Path program = paths.resolve(folder + "/" + name);
        if (Files.isRegularFile(program) && Files.isExecutable(program)) {
          return Optional.of(program);
        }
      } catch (IOException e) {
        // A loop of links is no program; the next folder may have one.
      }
    }
    return Optional.empty();
  }

  @Override
  public Step run(String program, List<String> arguments, Duration deadline) {
    String shown = Stream.concat(Stream.of(program), arguments.stream()).collect(joining(" "));
    Optional<Path> path = find(program);
    if (path.isEmpty()) {
      return new Step(shown, null, program + " is not installed");
    }
    var builder =
        new ProcessBuilder(
                Stream.concat(Stream.of(path.get().toString()), arguments.stream()).toList())
            .directory(paths.root().toFile())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(Map.of("PATH", String.join(":", PROGRAM_FOLDERS), "LC_ALL", "C"));
    try {
      builder.redirectInput(locked ? children().standardInput() : new File("/dev/null"));
      return await(shown, builder.start(), deadline);
    } catch (IOException e) {
      return new Step(shown, null, Texts.reason(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Step(shown, null, "the agent stopped waiting");
    }
  }

  private RunningChildren children() throws IOException {
    return new RunningChildren(paths.resolve("/run/rackmedic/repair.input"));
  }

  private static Step await(String shown, Process process, Duration deadline)
      throws InterruptedException {
    var output = new ByteArrayOutputStream();
    Thread reader =
        Thread.ofPlatform().daemon().name("program-output").start(() -> drain(process, output));
    boolean ended = process.waitFor(deadline);
    if (!ended) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
    // A daemon that the program left behind may keep the pipe open for good.
    reader.join(Duration.ofSeconds(1));
    String text = output.toString(UTF_8).strip();
    return ended
        ? new Step(shown, process.exitValue(), text)
        : new Step(
            shown, null, ("killed after " + Durations.format(deadline) + "\n" + text).strip());
  }

  private static void drain(Process process, ByteArrayOutputStream output) {
    try (InputStream in = process.getInputStream()) {
      byte[] chunk = new byte[1024];
      for (int count = in.read(chunk); count > 0; count = in.read(chunk)) {
        output.write(chunk, 0, Math.min(count, MOST_OUTPUT_BYTES - output.size()));
      }
    } catch (IOException e) {
      // The pipe closed with the process; what was read stands.
    }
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

  private static Path draftFor(Path path) throws IOException {
    Path folder = requireNonNull(path.getParent());
    if (!Files.isDirectory(folder)) {
      // Whatever our umask, users must get through it.
      Files.setAttribute(Files.createDirectories(folder), "unix:mode", 0755);
    }
    Path draft = folder.resolve("." + path.getFileName() + ".rackmedic");
    Files.deleteIfExists(draft);
    return draft;
  }

  @Override
  public Optional<Closeable> tryLock() throws IOException {
    Files.createDirectories(paths.resolve("/run/rackmedic"));
    Optional<FileChannel> lock = DataFolder.tryLock(paths.resolve("/run/rackmedic/repair.lock"));
    if (lock.isPresent() && children().anyAlive()) {
      lock.get().close();
      return Optional.empty();
    }
    locked |= lock.isPresent();
    return lock.map(channel ->
        () -> {
          locked = false;
          channel.close();
        });
  }
}
