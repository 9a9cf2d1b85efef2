package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.action.KernelModule;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code /proc/modules}. */
public final class ModulesSource implements Source<Modules> {
  private static final Pattern LINE =
      Pattern.compile("(\\w+) \\d+ \\S+ \\S+ (Live|Loading|Unloading)\\b");

  private final HostFiles files;
  private @Nullable Modules last;
  private Optional<String> lastSoundTable = Optional.empty();

  public ModulesSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "modules";
  }

  @Override
  public Class<Modules> type() {
    return Modules.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.ON_CHANGE;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.MODULES);
  }

  @Override
  public Modules read() throws IOException {
    Optional<String> table = files.optionalText("/proc/modules");
    if (last != null && table.isPresent() && table.equals(lastSoundTable)) {
      return last;
    }
    var changing = new HashSet<String>();
    Set<String> listed = listed(table, changing::add);
    if (last == null || !last.listed().equals(listed) || !last.changing().equals(changing)) {
      last = new Modules(listed, Set.copyOf(changing), builtIn(listed), versions());
    }
    return last;
  }

  private Set<String> listed(Optional<String> table, Consumer<String> changing) throws IOException {
    lastSoundTable = table;
    List<Matcher> lines =
        table.orElse("").lines().filter(line -> !line.isBlank()).map(LINE::matcher).toList();
    var names = new HashSet<String>();
    lines.stream()
        .filter(Matcher::lookingAt)
        .forEach(line -> {
          names.add(line.group(1));
          if (!line.group(2).equals("Live")) {
            changing.accept(line.group(1));
          }
        });
    if (names.isEmpty() || names.size() < lines.size()) {
      // The table is absent or damaged, and a module must not go missing because of that.
      lastSoundTable = Optional.empty();
      List<String> inSysfs = files.list("/sys/module");
      if (inSysfs.isEmpty() && names.isEmpty() && (table.isEmpty() || !lines.isEmpty())) {
        throw new IOException("neither /proc/modules nor /sys/module can be read");
      }
      inSysfs.stream()
          .filter(name -> files.exists("/sys/module/" + name + "/initstate"))
          .forEach(names::add);
    }
    return Set.copyOf(names);
  }

  private Set<KernelModule> builtIn(Set<String> listed) {
    var builtIn = EnumSet.noneOf(KernelModule.class);
    String declared =
        release()
            .flatMap(release -> files.optionalText("/lib/modules/" + release + "/modules.builtin"))
            .orElse("")
            .replace('-', '_');
    for (KernelModule module : KernelModule.values()) {
      String folder = "/sys/module/" + module.word();
      // A loadable module has an initstate; "coresize" is there from the moment that it starts to
      // load.
      if (!listed.contains(module.word())
          && (declared.contains("/" + module.word() + ".ko")
              || (files.exists(folder)
                  && !files.exists(folder + "/initstate")
                  && !files.exists(folder + "/coresize")))) {
        builtIn.add(module);
      }
    }
    // A built-in module with no parameters leaves no trace but its work.
    if (!listed.contains(KernelModule.IB_CORE.word())) {
      String devices = files.optionalText("/proc/devices").orElse("");
      if (devices.contains(" infiniband_verbs\n")) {
        builtIn.addAll(List.of(KernelModule.IB_CORE, KernelModule.IB_UVERBS));
      }
      if (devices.contains(" infiniband_mad\n")) {
        builtIn.addAll(List.of(KernelModule.IB_CORE, KernelModule.IB_UMAD));
      }
    }
    return Set.copyOf(builtIn);
  }

  private Optional<String> release() {
    return files.value("/proc/sys/kernel/osrelease");
  }

  private Map<String, String> versions() {
    var versions = new HashMap<String, String>();
    release().ifPresent(release -> versions.put("kernel", release));
    // Only the out-of-tree stack has mlx_compat, and only its mlx5_core carries OFED's version.
    if (files.exists("/sys/module/mlx_compat")) {
      files
          .value("/sys/module/mlx5_core/version")
          .ifPresent(version -> versions.put("ofed", version));
    }
    files
        .value("/sys/module/amdgpu/version")
        .ifPresent(version -> versions.put("amdgpu-driver", version));
    return Map.copyOf(versions);
  }
}
