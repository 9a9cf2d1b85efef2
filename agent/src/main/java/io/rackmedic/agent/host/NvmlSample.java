package io.rackmedic.agent.host;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One look through NVML.
 *
 * @param code why the library could not be used, or {@link NvmlCode#SUCCESS}
 * @param cudaVersion the newest CUDA that the driver runs, as in {@code 12.4}
 */
public record NvmlSample(int code, @Nullable String cudaVersion, List<NvmlGpu> gpus) {
  public static NvmlSample unavailable(int code) {
    return new NvmlSample(code, null, List.of());
  }

  /** Only what the checks read. */
  public NvmlSample withoutUsage() {
    return new NvmlSample(
        code, cudaVersion, gpus.stream().map(gpu -> gpu.withUsage(null)).toList());
  }
}
