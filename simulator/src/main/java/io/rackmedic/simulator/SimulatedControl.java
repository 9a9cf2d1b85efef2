package io.rackmedic.simulator;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.Running;
import io.rackmedic.core.action.Step;
import java.io.Closeable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A simulated node's programs and system calls. They change nothing outside its memory. */
public final class SimulatedControl implements HostControl {
  private final MemoryFiles files;
  private final Map<String, Function<List<String>, Step>> programs = new HashMap<>();
  private boolean privileged = true;
  private boolean locked;

  SimulatedControl(MemoryFiles files) {
    this.files = files;
  }

  /** Installs a program that exits 0 and prints nothing. */
  public void install(String name, Consumer<List<String>> effect) {
    installAnswering(
        name,
        arguments -> {
          effect.accept(arguments);
          return "";
        });
  }

  /** Installs a program that exits 0 and prints what the function returns. */
  public void installAnswering(String name, Function<List<String>, String> output) {
    programs.put(name, arguments -> new Step(shown(name, arguments), 0, output.apply(arguments)));
  }

  public void installFailing(String name, String output) {
    programs.put(name, arguments -> new Step(shown(name, arguments), 1, output));
  }

  public void uninstall(String name) {
    programs.remove(name);
  }

  public void dropPrivileges() {
    privileged = false;
  }

  private static String shown(String name, List<String> arguments) {
    return (name + " " + String.join(" ", arguments)).strip();
  }

  @Override
  public boolean isPrivileged() {
    return privileged;
  }

  @Override
  public boolean hasProgram(String name) {
    return programs.containsKey(name);
  }

  @Override
  public Running start(Launch launch) {
    return Running.ended(
        programs
            .getOrDefault(
                launch.program(),
                _ -> new Step(launch.shown(), null, launch.program() + " is not installed"))
            .apply(launch.arguments()));
  }

  @Override
  public void makeDeviceNode(String path, int major, int minor, Ownership ownership) {
    files.putStatus(
        path, new FileStatus(FileStatus.Type.CHARACTER_DEVICE, major, minor, ownership.mode()));
  }

  @Override
  public void makeLink(String path, String target) {
    files.putLink(path, target.substring(target.lastIndexOf('/') + 1));
  }

  @Override
  public Optional<Closeable> tryLock() {
    if (locked) {
      return Optional.empty();
    }
    locked = true;
    return Optional.of(() -> locked = false);
  }
}
