package io.rackmedic.agent.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostControl.Ownership;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.Query;
import io.rackmedic.agent.host.Running;
import io.rackmedic.core.action.Step;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** A simulated node's programs and system calls. They change nothing outside its memory. */
public final class SimulatedControl implements HostControl {
  private final MemoryFiles files;
  private final Map<String, Function<Launch, Running>> programs = new HashMap<>();
  private final Map<String, Function<Query, Query.Answer>> tools = new HashMap<>();
  private Consumer<Launch> watcher = _ -> {};
  private Runnable duringPause = () -> {};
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
    installRunning(
        name,
        launch -> Running.ended(new Step(launch.shown(), 0, output.apply(launch.arguments()))));
  }

  public void installFailing(String name, String output) {
    installRunning(name, launch -> Running.ended(new Step(launch.shown(), 1, output)));
  }

  /** Installs a program that decides for itself when and how it ends. */
  public void installRunning(String name, Function<Launch, Running> program) {
    programs.put(name, program);
  }

  /** Installs a program that answers queries. */
  public void installTool(String name, Function<Query, Query.Answer> tool) {
    tools.put(name, tool);
  }

  @Override
  public Query.Answer query(Query query, BooleanSupplier cancelRequested) {
    return tools
        .getOrDefault(
            query.program(), _ -> Query.Answer.none(query.program() + " is not installed"))
        .apply(query);
  }

  /** Puts a program in the place of an installed one, which it may go on to run. */
  public void wrap(String name, BiFunction<Launch, Function<Launch, Running>, Running> wrapper) {
    Function<Launch, Running> plain = requireNonNull(programs.get(name));
    programs.put(name, launch -> wrapper.apply(launch, plain));
  }

  /** Tells the watcher of each program just before it starts. */
  public void watch(Consumer<Launch> next) {
    watcher = next;
  }

  /** What happens on the host while the agent waits. */
  public void duringPause(Runnable change) {
    duringPause = change;
  }

  @Override
  public void pause(Duration duration) {
    duringPause.run();
  }

  public void uninstall(String name) {
    programs.remove(name);
    tools.remove(name);
  }

  public void dropPrivileges() {
    privileged = false;
  }

  @Override
  public boolean isPrivileged() {
    return privileged;
  }

  @Override
  public boolean hasProgram(String name) {
    return programs.containsKey(name) || tools.containsKey(name);
  }

  @Override
  public Running start(Launch launch) {
    watcher.accept(launch);
    return programs
        .getOrDefault(
            launch.program(),
            _ ->
                Running.ended(
                    new Step(launch.shown(), null, launch.program() + " is not installed")))
        .apply(launch);
  }

  @Override
  public void publish(String name, String text) {
    files.putBytes("/run/rackmedic/" + name, text.getBytes(UTF_8));
  }

  @Override
  public void keepForThisBoot(String name, String text) {
    publish(name, text);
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
