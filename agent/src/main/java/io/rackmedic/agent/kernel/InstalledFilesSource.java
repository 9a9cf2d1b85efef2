package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.action.KernelModule;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks at the driver's libraries and the running kernel's modules on disk. */
public final class InstalledFilesSource implements Source<InstalledFiles> {
  private static final Pattern VERSIONED =
      Pattern.compile("libnvidia-ml\\.so\\.(\\d{3,4}\\.[\\d.]{1,12})");
  // The index of modules is half a megabyte.
  private static final int READS_BETWEEN_INDEXES = 30;

  private final HostFiles files;
  private Map<KernelModule, ModuleFiles.NotBuilt> notBuilt = Map.of();
  private long reads;

  public InstalledFilesSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "installed";
  }

  @Override
  public Class<InstalledFiles> type() {
    return InstalledFiles.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public InstalledFiles read() {
    if (reads++ % READS_BETWEEN_INDEXES == 0) {
      notBuilt = ModuleFiles.notBuilt(files);
    }
    return new InstalledFiles(library().orElse(null), notBuilt);
  }

  /** From the first folder that has any, in the order in which NVML itself is looked for. */
  private Optional<String> library() {
    for (String folder : Nvml.SEARCH_PATH) {
      String path = folder + "/" + Nvml.LIBRARY;
      Optional<String> target = files.linkName(path);
      if (target.isPresent() || files.exists(path)) {
        // Debian's link leads to another link, and then the version is not known from here.
        return target.map(VERSIONED::matcher).filter(Matcher::matches).map(name -> name.group(1));
      }
    }
    return Optional.empty();
  }
}
