package io.rackmedic.agent.host;

import java.nio.file.Path;

/** A machine, a host tree or a simulation of one. */
public record Host(HostFiles files, HostControl control, Nvml nvml) {
  /**
   * The machine whose root is {@code /}, or a host tree. In a tree every path, program and library
   * resolves beneath the root, so that nothing can reach the machine itself.
   */
  public static Host at(Path root) {
    var paths = new RootedPaths(root);
    var files = new LinuxFiles(paths);
    return new Host(files, new LinuxControl(paths), new NativeNvml(paths));
  }
}
