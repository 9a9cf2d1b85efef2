package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and starts a host's programs. */
final class Programs {
  private static final List<String> FOLDERS =
      List.of("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin");
  static final Map<String, String> BARE_ENVIRONMENT =
      Map.of("PATH", String.join(":", FOLDERS), "LC_ALL", "C");
  private static final String CONTAINER_DRIVER = "/usr/local/nvidia";
  private static final Duration QUERY_DEADLINE = Duration.ofSeconds(20);

  /** The agent's own deadline comes first; this one is for when the agent has died. */
  private static final Duration BACKUP_DEADLINE_MARGIN = Duration.ofSeconds(5);

  private final RootedPaths paths;
  private final SystemdScopes scopes =
      new SystemdScopes(() -> query("systemd-run", "--version").output());

  Programs(RootedPaths paths) {
    this.paths = paths;
  }

  private Step query(String program, String... arguments) {
    return start(Launch.repair(program, List.of(arguments), QUERY_DEADLINE), new File("/dev/null"))
        .await(() -> false);
  }

  Optional<Path> find(String name) {
    for (String folder :
        name.startsWith("/")
            ? List.of("")
            : Stream.concat(FOLDERS.stream(), Stream.of(CONTAINER_DRIVER + "/bin")).toList()) {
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

  /** What goes before a command to give it a systemd scope, where those are wanted. */
  List<String> ownScope(String description) {
    return find("systemd-run")
        .filter(_ -> SystemdScopes.areWanted())
        .map(program -> scopes.prefix(program, description))
        .orElse(List.of());
  }

  /** What goes before a command to kill it soon after its deadline, if the host has timeout. */
  List<String> backupDeadline(Duration deadline) {
    String seconds = Long.toString(deadline.plus(BACKUP_DEADLINE_MARGIN).toSeconds());
    return find("timeout")
        .map(timeout -> List.of(timeout.toString(), "-s", "KILL", seconds))
        .orElse(List.of());
  }

  String require(String name) throws IOException {
    return find(name).orElseThrow(() -> new IOException(name + " is not installed")).toString();
  }

  Running start(Launch launch, File input) {
    Runnable cleanUp = () -> {};
    try {
      var command = new ArrayList<String>();
      var builder = new ProcessBuilder().directory(paths.root().toFile()).redirectInput(input);
      Launch.Confinement confinement = launch.confinement();
      builder.redirectErrorStream(confinement == null);
      if (confinement == null || confinement.user() != null) {
        builder.environment().clear();
        builder.environment().putAll(BARE_ENVIRONMENT);
      }
      if (SystemdScopes.isFor(launch)) {
        find("systemd-run").ifPresent(program -> command.addAll(scopes.prefix(program, launch)));
      }
      if (launch.killOnExit()) {
        command.addAll(backupDeadline(launch.deadline()));
      }
      if (confinement != null) {
        command.addAll(asUser(confinement.user()));
        ScratchFolder scratch =
            ScratchFolder.make(paths.resolve(confinement.scratch()), confinement.user());
        cleanUp = scratch::remove;
        builder.directory(scratch.folder().toFile()).environment().putAll(scratch.variables());
      }
      command.addAll(
          launch.program().equals(Launch.OWN_JAVA)
              ? ownJava(launch.arguments(), builder.environment())
              : Stream.concat(Stream.of(require(launch.program())), launch.arguments().stream())
                  .toList());
      builder.environment().putAll(launch.environment());
      Runnable sweep =
          launch.killOnExit() ? TestProcessMarker.of(paths).mark(builder.environment()) : () -> {};
      Runnable tidy = cleanUp;
      return new ChildProcess(
          launch,
          builder.command(command).start(),
          () -> {
            sweep.run();
            tidy.run();
          });
    } catch (IOException e) {
      cleanUp.run();
      return Running.ended(new Step(launch.shown(), null, Texts.reason(e)));
    }
  }

  private List<String> asUser(@Nullable String user) throws IOException {
    if (user == null || user.equals("root") || !DataFolder.runsAsRoot()) {
      return List.of();
    }
    Step group = query("id", "-g", "--", user);
    if (!group.succeeded()) {
      throw new IOException("cannot run it as " + user + ": " + group.output());
    }
    return List.of(
        require("setpriv"), "--reuid=" + user, "--regid=" + group.output(), "--init-groups", "--");
  }

  private List<String> ownJava(List<String> arguments, Map<String, String> environment) {
    if (!paths.isTree()) {
      // The driver's library loads its compiler by name.
      environment.put("LD_LIBRARY_PATH", CONTAINER_DRIVER + "/lib64");
    }
    return OwnJava.command(paths, arguments);
  }

  /** Whoever can write to a script, or to a folder above it, decides what it does. */
  String trusted(String path) throws IOException {
    Path real = paths.resolve(path).toRealPath();
    Object self = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    for (Path start :
        List.of(real, requireNonNull(paths.resolveParent(path).getParent()).toRealPath())) {
      for (Path part = start; part != null && !part.equals(paths.root()); part = part.getParent()) {
        Object owner = Files.getAttribute(part, "unix:uid");
        if ((!owner.equals(0) && !owner.equals(self))
            || ((Integer) Files.getAttribute(part, "unix:mode") & 0022) != 0) {
          throw new IOException(part + " must belong to root, and nobody else may write to it");
        }
      }
    }
    return real.toString();
  }
}
