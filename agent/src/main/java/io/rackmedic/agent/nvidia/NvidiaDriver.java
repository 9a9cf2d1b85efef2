package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.kernel.DeviceNodes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The loaded driver as {@code /proc/driver/nvidia} shows it.
 *
 * @param mayModifyNodes false if the site has told the driver to leave device nodes alone
 * @param managedByOperator whether NVIDIA's GPU Operator runs the driver from a container
 */
public record NvidiaDriver(
    boolean loaded,
    @Nullable String version,
    List<DriverGpu> gpus,
    DeviceNodes nodes,
    boolean mayModifyNodes,
    boolean managedByOperator,
    ImexChannels imex) {
  /** A GPU that the driver has taken. The minor is not the same as NVML's index. */
  public record DriverGpu(
      String pci,
      @Nullable String model,
      @Nullable String uuid,
      @Nullable String firmware,
      @Nullable Integer minor,
      boolean excluded) {}
}
