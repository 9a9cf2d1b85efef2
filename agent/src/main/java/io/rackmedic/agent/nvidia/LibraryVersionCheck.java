package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.kernel.InstalledFiles;
import io.rackmedic.agent.pci.GpuAdvice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;

/**
 * Compares the installed library with the loaded module. An NVML that is already open cannot tell.
 */
public final class LibraryVersionCheck implements Check {
  @Override
  public String name() {
    return "nvidia-library";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    String module = snapshot.get(NvidiaDriver.class).version();
    String library = module == null ? null : snapshot.get(InstalledFiles.class).nvidiaLibrary();
    if (library != null && !library.equals(module)) {
      result.raise(
          FindingKind.DRIVER_MISMATCH,
          Severity.FAILED,
          "nvidia",
          "the loaded module is "
              + module
              + " and the installed library is "
              + library
              + ", so new jobs cannot start",
          GpuAdvice.MISMATCH);
    }
  }
}
