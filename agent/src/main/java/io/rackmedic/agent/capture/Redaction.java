package io.rackmedic.agent.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.amd.AmdNodesSource;
import io.rackmedic.agent.container.CdiFile;
import io.rackmedic.agent.container.ContainerSource;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.kernel.ModuleFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.log.Pstore;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.system.Fstab;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.agent.system.MountTable;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Decoding;
import io.rackmedic.core.text.Texts;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Cuts files that can hold secrets or other people's business down to what a check reads in them.
 */
final class Redaction {
  private static final Pattern PROCESS = Pattern.compile("/proc/(\\d+)(/.*)?");
  private static final Pattern HARDWARE_OPTION =
      Pattern.compile(
          "(?i)(nvidia|nouveau|amd|intel_iommu|iommu|pci|vfio|mlx|ib_|modprobe\\.|module_|lockdown)\\S*");

  /** The kernel logs its command line, what it does not know of it, and what it hands to init. */
  private static final Pattern LOGGED_COMMAND_LINE =
      Pattern.compile(
          "(?m)^([^;\\n]*;(?:(?:Kernel c|C)ommand line:|Unknown kernel command line parameters|"
              + " {4}[\\w.-]+=)).*");

  private Redaction() {}

  /** fstab can hold passwords, and the table of mounts the names of users and pods. */
  static void reduceMounts(RecordingHost recorded, MountSettings settings, boolean mask) {
    recorded.contents.computeIfPresent(
        Fstab.PATH, (_, text) -> Fstab.essence(new String(text, UTF_8), !mask).getBytes(UTF_8));
    for (String path : MountTable.PATHS) {
      recorded.contents.computeIfPresent(
          path,
          (_, text) ->
              MountTable.essence(new String(text, UTF_8), settings, !mask).getBytes(UTF_8));
    }
  }

  static void apply(RecordingHost recorded) {
    Set<String> watched =
        Stream.concat(
                Stream.concat(
                    Stream.of(Processes.FIRST_KERNEL_THREAD),
                    Stream.of(JobDaemon.values()).map(JobDaemon::process)),
                Stream.of(Daemon.values()).map(Daemon::process))
            .collect(Collectors.toSet());
    Predicate<String> isOthersProcess =
        path -> {
          Matcher process = PROCESS.matcher(path);
          return process.matches()
              && !process.group(1).equals("1")
              && !watched.contains(
                  new String(
                          recorded.contents.getOrDefault(
                              "/proc/" + process.group(1) + "/comm", new byte[0]),
                          UTF_8)
                      .strip());
        };
    Stream.of(recorded.statuses, recorded.unreadable, recorded.contents)
        .forEach(paths -> paths.keySet().removeIf(isOthersProcess));
    recorded.contents.replaceAll((path, bytes) ->
        reduce(path, new String(bytes, UTF_8)).map(text -> text.getBytes(UTF_8)).orElse(bytes));
  }

  private static Optional<String> reduce(String path, String text) {
    if (path.equals(ContainerSource.DOCKER_SETTINGS)) {
      return Optional.of(dockerRuntime(text));
    }
    if (path.endsWith(".toml")) {
      return Optional.of(
          ContainerSource.NVIDIA_RUNTIME
              .matcher(text)
              .results()
              .map(found -> found.group() + "\n")
              .collect(joining()));
    }
    if (path.equals(AmdNodesSource.GROUPS)) {
      return Optional.of(
          text.lines()
              .filter(line -> AmdNodesSource.GPU_GROUPS.contains(line.replaceFirst(":.*", "")))
              .map(line -> line.replaceFirst(":[^:]*:([^:]*).*", ":x:$1:\n"))
              .collect(joining()));
    }
    if (path.equals(ModuleFiles.COMMAND_LINE)) {
      return Optional.of(
          Texts.words(text).stream()
              .filter(HARDWARE_OPTION.asMatchPredicate())
              .collect(joining(" ", "", "\n")));
    }
    if (Pstore.holds(path)) {
      return Optional.of(Pstore.essence(text));
    }
    if (path.equals(KernelLog.PATH)) {
      return Optional.of(LOGGED_COMMAND_LINE.matcher(text).replaceAll("$1 (left out)"))
          .filter(reduced -> !reduced.equals(text));
    }
    boolean cdi =
        ContainerSource.CDI_FOLDERS.stream().anyMatch(folder -> path.startsWith(folder + "/"));
    return cdi
        ? Optional.of(CdiFile.isForNvidia(text) ? CdiFile.essence(path, text) : "")
        : Optional.empty();
  }

  private static String dockerRuntime(String text) {
    try {
      return !text.isBlank()
              && Json.read(Decoding.withoutMarks(text), JsonNode.class)
                  .path("runtimes")
                  .has("nvidia")
          ? "{\"runtimes\": {\"nvidia\": {}}}\n"
          : "{}\n";
    } catch (MalformedException e) {
      return "This was not valid JSON.\n";
    }
  }
}
