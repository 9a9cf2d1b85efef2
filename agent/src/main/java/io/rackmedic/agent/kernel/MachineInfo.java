package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.MachineIdentity;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What the node is, apart from its GPUs and adapters, as {@link Traits} names it. */
public record MachineInfo(Map<String, String> traits) {
  private static final Map<String, String> SCHEDULERS =
      Map.of("slurmd", "slurm", "kubelet", "kubernetes");
  private static final int READS_BETWEEN_REFRESHES = 60;

  /** It seldom changes, so it is seldom read. */
  public static Source<MachineInfo> source(HostFiles files) {
    return new Source<>() {
      private MachineInfo last = new MachineInfo(Map.of());
      private long reads;

      @Override
      public String name() {
        return "machine";
      }

      @Override
      public Class<MachineInfo> type() {
        return MachineInfo.class;
      }

      @Override
      public Cadence cadence() {
        return Cadence.TELEMETRY;
      }

      @Override
      public MachineInfo read() throws IOException {
        if (reads++ % READS_BETWEEN_REFRESHES == 0) {
          last = look(files);
        }
        return last;
      }
    };
  }

  private static MachineInfo look(HostFiles files) throws IOException {
    var traits = new HashMap<String, String>();
    // Kernels before 6.1 do not say, but their loader's name does.
    files
        .value("/proc/sys/kernel/arch")
        .or(() ->
            Optional.ofNullable(
                files.exists("/lib64/ld-linux-x86-64.so.2")
                    ? "x86_64"
                    : files.exists("/lib/ld-linux-aarch64.so.1") ? "aarch64" : null))
        .ifPresent(arch -> traits.put(Traits.ARCH, arch));
    files
        .value("/sys/devices/system/cpu/online")
        .flatMap(MachineInfo::count)
        .ifPresent(cpus -> traits.put(Traits.CPUS, cpus.toString()));
    files
        .value("/proc/meminfo")
        .map(Texts::words)
        .filter(words -> words.size() == 3 && words.getFirst().equals("MemTotal:"))
        .flatMap(words -> Numbers.parse(words.get(1)))
        .ifPresent(kibibytes -> traits.put(Traits.MEMORY_BYTES, Long.toString(kibibytes << 10)));
    files
        .value("/sys/class/dmi/id/product_name")
        .ifPresent(product -> traits.put(Traits.PRODUCT, product));
    files
        .value("/sys/class/dmi/id/product_serial")
        .ifPresent(serial -> traits.put(MachineIdentity.SERIAL_TRAIT, Texts.clip(serial, 64)));
    Map<String, String> release =
        Numbers.table(
            files
                .optionalText("/etc/os-release")
                .or(() -> files.optionalText("/usr/lib/os-release"))
                .orElse("")
                .replaceAll("[\"']", ""),
            '=');
    Optional.ofNullable(release.get("ID"))
        .ifPresent(id -> traits.put(Traits.OS, Texts.clip(id, 64)));
    Optional.ofNullable(release.get("VERSION_ID"))
        .ifPresent(id -> traits.put(Traits.OS_VERSION, Texts.clip(id, 64)));
    if (Processes.areVisible(files)) {
      // Where Slurm runs in pods, it is Slurm that places the jobs.
      traits.put(
          Traits.SCHEDULER,
          Processes.find(files, SCHEDULERS.keySet()).values().stream()
              .max(Comparator.naturalOrder())
              .map(SCHEDULERS::get)
              .orElse(""));
    }
    return new MachineInfo(Map.copyOf(traits));
  }

  /** Of a list such as {@code 0-55,112-167}. */
  private static Optional<Integer> count(String ranges) {
    try {
      return Optional.of(Hostlist.expand("cpu[" + ranges + "]").size());
    } catch (BadInputException e) {
      return Optional.empty();
    }
  }
}
