package io.rackmedic.agent.nvidia;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.action.DeviceFamily;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Samples NVML, when that cannot change the node or get in anyone's way. */
public final class NvmlSource implements Source<NvmlReading> {
  private final HostFiles files;
  private final Nvml nvml;
  private final NvidiaDriverSource driverSource;
  private final SourceContext context;
  private final GpuTrends trends;
  private boolean open;
  private volatile boolean starting;

  public NvmlSource(HostFiles files, Nvml nvml, SourceContext context, GpuTrends trends) {
    this.trends = trends;
    this.files = files;
    this.nvml = nvml;
    this.driverSource = new NvidiaDriverSource(files);
    this.context = context;
  }

  @Override
  public String name() {
    return "nvml";
  }

  @Override
  public Class<NvmlReading> type() {
    return NvmlReading.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  /** Without persistence mode, opening NVML starts every GPU, which takes seconds for each. */
  @Override
  public Activity activity() {
    int patience = starting ? 3 : 1;
    return nvml.callInProgress()
        .map(call ->
            new Activity(
                requireNonNullElse(call.gpu(), "nvidia"),
                "the NVML call " + call.function(),
                patience))
        .orElseGet(driverSource::activity);
  }

  @Override
  public NvmlReading read() throws IOException {
    if (context.held().getAsBoolean()) {
      return closed("the node is on hold");
    }
    if (!open) {
      driverSource.invalidateCaches();
    }
    NvidiaDriver driver = driverSource.read();
    if (!driver.loaded()) {
      return closed("the nvidia module is not loaded");
    }
    if (!open && !opensWithoutRepairing(driver)) {
      return closed(
          "nvidia_uvm is not loaded or a device node is wrong, and opening NVML would repair that"
              + " unasked");
    }
    starting = !open;
    NvmlSample sample =
        nvml.sample(
            driver.gpus().stream()
                .filter(gpu -> !gpu.excluded())
                .map(NvidiaDriver.DriverGpu::pci)
                .toList());
    open = sample.code() == NvmlCode.SUCCESS;
    if (driver.managedByOperator()) {
      // The operator unloads the driver when it likes, and an open library would block that.
      release();
    }
    var followed = new HashMap<String, NvmlReading.Trend>();
    sample.gpus().stream()
        .filter(gpu -> gpu.code() == NvmlCode.SUCCESS)
        .forEach(gpu ->
            followed.put(
                gpu.pci(),
                trends.update(gpu, context.uptime().get(), context.settling().getAsBoolean())));
    return new NvmlReading(sample, "", followed);
  }

  /**
   * As root, NVML quietly does nvidia-modprobe's work: a repair that no policy would have allowed.
   */
  private boolean opensWithoutRepairing(NvidiaDriver driver) {
    return (files.exists("/sys/module/nvidia_uvm") || files.exists("/sys/module/nvidia_vgpu_vfio"))
        && driver.nodes().wrong(DeviceFamily.NVIDIA).stream()
            .allMatch(node -> node.ifMissing() == null)
        && driver.nodes().wrong(DeviceFamily.NVIDIA_UVM).isEmpty();
  }

  private NvmlReading closed(String why) {
    release();
    return new NvmlReading(null, why, Map.of());
  }

  private void release() {
    nvml.release();
    open = false;
  }
}
