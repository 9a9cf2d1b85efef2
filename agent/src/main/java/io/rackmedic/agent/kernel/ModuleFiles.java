package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a host's files say about modules that are not loaded. */
public final class ModuleFiles {
  public static final List<String> SETTINGS_FOLDERS =
      List.of(
          "/etc/modprobe.d",
          "/run/modprobe.d",
          "/usr/local/lib/modprobe.d",
          "/usr/lib/modprobe.d",
          "/lib/modprobe.d");
  public static final String COMMAND_LINE = "/proc/cmdline";
  // Debian names NVIDIA's modules after their branch, as in nvidia-current-uvm.ko.
  private static final Pattern BRANCH =
      Pattern.compile("^nvidia_(?:current|tesla|legacy|open)(?:_open|_\\d+(?:xx)?)*");

  private ModuleFiles() {}

  /** Why a module cannot be had for the running kernel, and what to do about it. */
  public record NotBuilt(String reason, String advice) {}

  /** The file in which an administrator keeps the module out. Plain modprobe would not heed it. */
  public static Optional<String> blacklistedIn(HostFiles files, KernelModule module) {
    boolean atBoot =
        Texts.words(files.optionalText(COMMAND_LINE).orElse("").replace('-', '_')).stream()
            .filter(word ->
                word.startsWith("modprobe.blacklist=") || word.startsWith("module_blacklist="))
            .anyMatch(word -> List.of(word.split("[=,]", -1)).contains(module.word()));
    // A file in an earlier folder takes the place of one with the same name in a later.
    var byName = new TreeMap<String, String>();
    SETTINGS_FOLDERS.forEach(folder ->
        files.optionalList(folder).stream()
            .filter(name -> name.endsWith(".conf"))
            .forEach(name -> byName.putIfAbsent(name, folder + "/" + name)));
    return atBoot
        ? Optional.of(COMMAND_LINE)
        : byName.values().stream()
            .filter(file ->
                files
                    .optionalText(file)
                    .orElse("")
                    .lines()
                    .map(line -> Texts.words(line.replace('-', '_')))
                    .anyMatch(words ->
                        words.size() >= 2
                            && words.get(0).equals("blacklist")
                            && words.get(1).equals(module.word())))
            .findFirst();
  }

  /**
   * The watched modules that the running kernel's index lacks. None, if there is no index to ask.
   */
  public static Map<KernelModule, NotBuilt> notBuilt(HostFiles files) {
    String release = files.value("/proc/sys/kernel/osrelease").orElse("");
    String index = files.optionalText("/lib/modules/" + release + "/modules.dep").orElse("");
    Set<String> built =
        index
            .lines()
            .filter(line -> line.contains(".ko"))
            .map(line -> {
              String path = line.substring(0, line.indexOf(".ko"));
              String name = path.substring(path.lastIndexOf('/') + 1).replace('-', '_');
              return name.startsWith("nvidia_")
                  ? BRANCH.matcher(name).replaceFirst("nvidia")
                  : name;
            })
            .collect(Collectors.toSet());
    if (built.isEmpty()) {
      return Map.of();
    }
    boolean headers = files.exists("/lib/modules/" + release + "/build");
    List<String> inDkms = files.optionalList("/var/lib/dkms");
    return Stream.of(KernelModule.values())
        .filter(module -> !built.contains(module.word()))
        .collect(
            Collectors.toUnmodifiableMap(
                module -> module,
                module -> {
                  String driver =
                      module.isNvidia()
                          ? "nvidia"
                          : module == KernelModule.AMDGPU ? "amdgpu" : "mlnx";
                  String reason = "the module was not built for the running kernel, " + release;
                  if (inDkms.stream().noneMatch(name -> name.startsWith(driver))) {
                    return new NotBuilt(
                        reason,
                        "Install the driver's package for this kernel, or boot the kernel that has"
                            + " it.");
                  }
                  return headers
                      ? new NotBuilt(
                          reason,
                          "Run 'dkms autoinstall'. If that fails, make.log beneath /var/lib/dkms"
                              + " says why.")
                      : new NotBuilt(
                          reason + ", whose headers are not installed",
                          "Install the headers of "
                              + release
                              + " (linux-headers or kernel-devel), then run 'dkms autoinstall'.");
                }));
  }
}
