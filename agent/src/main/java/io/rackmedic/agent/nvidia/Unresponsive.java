package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A GPU that hangs or answers "unknown error", while another GPU of the node answers the same
 * process well. When all GPUs answer so, the cause may be ours.
 *
 * @param sinceMillis in the node's time since boot
 * @param lasting whether it has done so at every look for {@link #LASTING}
 */
public record Unresponsive(long sinceMillis, boolean lasting, boolean hangs) {
  static final Duration LASTING = Duration.ofMinutes(1);

  static boolean isShownBy(NvmlGpu gpu) {
    return gpu.code() == NvmlCode.HUNG || gpu.code() == NvmlCode.UNKNOWN_ERROR;
  }

  /**
   * What is known after one more look. Once it has lasted, only a good answer ends it.
   *
   * @param gpu null if it was not asked
   */
  static @Nullable Unresponsive after(
      @Nullable Unresponsive before, @Nullable NvmlGpu gpu, boolean anotherAnswers, Duration now) {
    if (gpu != null && gpu.answers()) {
      return null;
    }
    if (before != null && before.lasting) {
      return before;
    }
    if (gpu == null || !isShownBy(gpu) || !anotherAnswers) {
      return null;
    }
    long since = before == null ? now.toMillis() : before.sinceMillis;
    return new Unresponsive(
        since, now.minusMillis(since).compareTo(LASTING) >= 0, gpu.code() == NvmlCode.HUNG);
  }
}
