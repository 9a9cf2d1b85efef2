package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.kernel.Installed;
import io.rackmedic.agent.pci.GpuAdvice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Verdict;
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
  public void examine(Snapshot snapshot, Verdict verdict) {
    String module = snapshot.get(NvidiaDriver.class).version();
    String library = module == null ? null : snapshot.get(Installed.class).nvidiaLibrary();
    if (library != null && !library.equals(module)) {
      verdict.raise(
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
