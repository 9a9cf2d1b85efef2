package io.rackmedic.agent.host;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of its NVML process. Both run from the same jar, so these travel in Java's
 * own serial form, which keeps a JSON library out of the child's memory.
 */
sealed interface NvmlRequest extends Serializable {
  /** Answered by {@link Opened}. */
  record Open() implements NvmlRequest {}

  /** Answered by {@link Addresses}. */
  record ListGpus(int count) implements NvmlRequest {}

  /** Answered by {@link NvmlGpu}. */
  record Read(String pci) implements NvmlRequest {}

  /**
   * Answered by {@link NvmlUsage}, for a GPU that has just been read.
   *
   * @param onlyActivity for the second sample, when the first had none to be compared with
   */
  record ReadUsage(String pci, boolean onlyActivity) implements NvmlRequest {}

  /** Answered at each event, for as long as the process lives. */
  record Follow(List<String> gpus) implements NvmlRequest {}

  /** Answered by the name of the function that another request is in. */
  record Where(long id) implements NvmlRequest {}

  /** Answered by the empty string. */
  record Close() implements NvmlRequest {}

  /** The library's return code, and what it says of the whole node. */
  record Opened(int code, int count, @Nullable String cudaVersion) implements Serializable {}

  /** PCI addresses. */
  record Addresses(List<String> all) implements Serializable {}

  /** A request, or the answer to the request with this id. */
  record Message(long id, Serializable body) implements Serializable {}
}
