package io.rackmedic.agent.host;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** NVIDIA's management library. One thread at a time samples; any may ask what it is doing. */
public interface Nvml {
  /**
   * Where a driver's packages put the library, on the host or beneath a driver container's root.
   */
  List<String> LIBRARY_FOLDERS =
      List.of(
          "/usr/lib/x86_64-linux-gnu",
          "/usr/lib/aarch64-linux-gnu",
          "/usr/lib64",
          "/usr/lib",
          "/usr/local/nvidia/lib64");

  String LIBRARY = "libnvidia-ml.so.1";

  /** Less than any CUDA context takes. */
  long MAX_BYTES_WHEN_IDLE = 128 << 20;

  /** Where NVIDIA's GPU Operator mounts its driver container. */
  String OPERATOR_ROOT = "/run/nvidia/driver";

  /**
   * Reads every GPU. The library stays open, and with it the GPUs' device nodes.
   *
   * @param expected the PCI addresses that the driver lists, so that a GPU that fails has a name
   */
  NvmlSample sample(List<String> expected);

  /** Why the GPU must not be loaded: a process has it, or that cannot be ruled out. */
  default Optional<String> whyNotIdle(String pci) {
    return Optional.of("NVML cannot say whether it is idle");
  }

  /** The present width of the GPU's PCIe link, if the library is open and knows it. */
  default Optional<Integer> pcieLanes(String pci) {
    return Optional.empty();
  }

  /** Closes the library, so that the driver can be unloaded. */
  void release();

  /** The call in progress, to name in a finding if it never returns. */
  default Optional<Call> callInProgress() {
    return Optional.empty();
  }

  /** A function, and the GPU that it was asked about. */
  record Call(String function, @Nullable String gpu) {}
}
