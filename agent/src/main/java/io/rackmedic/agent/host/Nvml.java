package io.rackmedic.agent.host;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * NVIDIA's management library. A new sample is begun only when the earlier ones have ended or are
 * stuck.
 */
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

  /** Where NVIDIA's GPU Operator mounts its driver container. */
  String OPERATOR_ROOT = "/run/nvidia/driver";

  /** The folders in which a driver's library is looked for, with the driver container's first. */
  List<String> SEARCH_PATH =
      Stream.concat(LIBRARY_FOLDERS.stream().map(OPERATOR_ROOT::concat), LIBRARY_FOLDERS.stream())
          .toList();

  /**
   * Reads every GPU. The library stays open, and with it the GPUs' device nodes.
   *
   * @param expected the PCI addresses that the driver lists, so that a GPU that fails has a name
   */
  NvmlSample sample(List<String> expected);

  /**
   * Keeps the library open until the next sample, and follows its events. False if it has closed.
   */
  default boolean keepOpen() {
    return true;
  }

  /** The listener runs on any thread, when the driver announces what may be a fault. */
  default void onEvent(Runnable listener) {}

  /** Something has changed, so the next sample must not answer with an error from before. */
  default void forgetErrors() {}

  /** Closes the library unless a call is stuck in it, so that the driver can be unloaded. */
  void release();

  /** Closes the library even if a call is stuck in it. False if the GPUs are open all the same. */
  default boolean terminate() {
    release();
    return true;
  }

  /** The call in progress, to name in a finding if it never returns. */
  default Optional<Call> callInProgress() {
    return Optional.empty();
  }

  /**
   * A function, or the empty string while that is not known, and the GPU that it was asked about.
   */
  record Call(String function, @Nullable String gpu) {}
}
