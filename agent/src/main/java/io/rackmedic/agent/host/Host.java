package io.rackmedic.agent.host;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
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
    return new Host(files, new LinuxControl(paths), new IsolatedNvml(paths, Clock.SYSTEM));
  }

  /** Where one of a host's own paths is on this machine. No link leads it out of a tree. */
  public static Path locate(Path root, String path) {
    try {
      return new RootedPaths(root).resolve(path);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot find " + path + " beneath " + root + ": " + Texts.reason(e) + ".", e);
    }
  }
}
