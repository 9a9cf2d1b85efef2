package io.rackmedic.app;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

/** A host tree on disk, with real device nodes, laid out from a simulated host. */
public record HostTree(Path root, int uvmMajor) {
  public static HostTree of(Path root, SimulatedHost host) throws Exception {
    var tree = new HostTree(root, host.gpus().uvmMajor());
    tree.copy(host.files(), "");
    return tree;
  }

  private void copy(HostFiles files, String path) throws Exception {
    FileStatus status =
        path.isEmpty()
            ? FileStatus.of(FileStatus.Type.DIRECTORY)
            : files.status(path).orElseThrow();
    if (files.linkName(path).isPresent()) {
      Files.createSymbolicLink(at(path), Path.of(files.linkName(path).orElseThrow()));
    } else if (status.type() == FileStatus.Type.DIRECTORY) {
      Files.createDirectories(at(path));
      for (String name : files.list(path)) {
        copy(files, path + "/" + name);
      }
    } else if (status.type() == FileStatus.Type.CHARACTER_DEVICE) {
      makeNode(path, status.major(), status.minor());
    } else {
      copyFile(files, path);
    }
  }

  private void copyFile(HostFiles files, String path) throws IOException {
    byte[] content;
    try {
      content = files.bytes(path, Integer.MAX_VALUE);
    } catch (IOException e) {
      // A folder is the nearest thing on disk to a file of sysfs that cannot be read.
      Files.createDirectory(at(path));
      return;
    }
    Files.write(at(path), content);
  }

  public Path at(String path) {
    return Path.of(root + path);
  }

  public void makeNode(String path, int major, int minor) throws Exception {
    Prerequisites.root();
    Files.deleteIfExists(at(path));
    Program.run(root.getParent(), "mknod", "-m", "666", at(path), "c", major, minor).succeeded();
  }

  /** What stat(1) says is there, as in {@code character special file 509:0 666}. */
  String describe(String path) throws Exception {
    return Program.run(root.getParent(), "stat", "-c", "%F %Hr:%Lr %a", at(path)).out().strip();
  }

  /** Replaces a file in one move, as a reader of sysfs would see it change. */
  public void write(String path, String text) throws IOException {
    Files.createDirectories(at(path).getParent());
    Files.move(
        Files.writeString(root.resolve("draft"), text + "\n"),
        at(path),
        StandardCopyOption.ATOMIC_MOVE);
  }

  void logXid(long sequence, int code) throws IOException {
    Files.writeString(at("/dev/kmsg"), Xid.kmsg(sequence, code), StandardOpenOption.APPEND);
  }

  /** Installs a stand-in program, which runs with the tree as its working folder. */
  public void install(String path, String script) throws IOException {
    write(path, "#!/bin/sh\n" + script);
    Files.setPosixFilePermissions(at(path), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  /** Builds the stand-in NVML into the tree. Files in {@code /run/nvml} steer it. */
  void installNvml(String... flags) throws Exception {
    installLibrary("nvml_stand_in.c", "libnvidia-ml.so.1", flags);
  }

  /** Whether a process that still runs has initialised the stand-in NVML. */
  boolean hasNvmlOpen() {
    try {
      return ProcessHandle.of(Long.parseLong(Files.readString(at("/run/nvml/open")))).isPresent();
    } catch (IOException | NumberFormatException e) {
      return false;
    }
  }

  /** Lets the tree use some of the machine's own harmless programs. */
  public void lend(String... programs) throws IOException {
    for (String program : programs) {
      install("/usr/bin/" + program, "exec /usr/bin/" + program + " \"$@\"");
    }
  }

  void installLibrary(String source, String name, String... flags) throws Exception {
    Prerequisites.programs("gcc");
    Files.createDirectories(at("/usr/lib64"));
    Files.createDirectories(at("/run/nvml"));
    Program.run(
            root.getParent(),
            Stream.concat(
                    Stream.of(
                        "gcc",
                        "-shared",
                        "-fPIC",
                        "-Wall",
                        "-Werror",
                        "-DCONTROL=\"" + at("/run/nvml") + "\"",
                        "-o",
                        at("/usr/lib64/" + name),
                        "src/test/c/" + source),
                    Stream.of(flags))
                .toArray())
        .succeeded();
  }

  void removeUvmNodes() throws IOException {
    Files.delete(at("/dev/nvidia-uvm"));
    Files.delete(at("/dev/nvidia-uvm-tools"));
  }

  /** NVML and CUDA, with idle GPUs. */
  HostTree withCuda() throws Exception {
    installNvml();
    installLibrary("cuda_stand_in.c", "libcuda.so.1", "-O2", "-lm");
    write("/run/nvml/idle", "");
    return this;
  }

  /** Runs {@code rackmedic test} on it, with no collector. */
  Program test(String kind, String... options) throws Exception {
    return Program.rackmedic(
        root.getParent(),
        Stream.concat(Stream.of("test", kind, "--root", root), Stream.of(options)).toArray());
  }
}
