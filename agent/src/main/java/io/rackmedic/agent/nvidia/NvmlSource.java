package io.rackmedic.agent.nvidia;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.text.PciAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples NVML, when that cannot change the node or get in anyone's way. The library stays open
 * only while a job has a GPU open too, so it never is what keeps the driver from being unloaded.
 */
public final class NvmlSource implements Source<NvmlReading> {
  /** With more, it is the driver that hangs, and each further try would only strand a thread. */
  private static final int MAX_STUCK_GPUS = 2;

  /** Without persistence mode, opening NVML starts every GPU, which takes seconds for each. */
  private static final int REST_PER_OPENING = 10;

  private static final Duration LONGEST_REST = Duration.ofMinutes(1);

  private final HostFiles files;
  private final Nvml nvml;
  private final NvidiaDriverSource driverSource;
  private final SourceContext context;
  private final GpuTrends trends;
  private final Set<String> stuck;
  private boolean open;
  private @Nullable NvmlReading last;
  private Duration restsUntil = Duration.ZERO;
  private volatile @Nullable NvidiaDriver driver;
  private volatile boolean starting;
  private volatile boolean inDriverFiles;

  public NvmlSource(HostFiles files, Nvml nvml, SourceContext context, GpuTrends trends) {
    this(files, nvml, context, trends, Set.of());
  }

  private NvmlSource(
      HostFiles files, Nvml nvml, SourceContext context, GpuTrends trends, Set<String> stuck) {
    this.trends = trends;
    this.files = files;
    this.nvml = nvml;
    this.driverSource = new NvidiaDriverSource(files);
    this.context = context;
    this.stuck = stuck;
    this.open = !stuck.isEmpty();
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

  @Override
  public Activity activity() {
    return nvml.callInProgress()
        .filter(_ -> !inDriverFiles)
        .map(call ->
            new Activity(
                requireNonNullElse(call.gpu(), "nvidia"),
                ("the NVML call " + call.function()).strip(),
                starting ? 3 : 1))
        .orElseGet(driverSource::activity);
  }

  @Override
  public Optional<Source<?>> without(List<String> gpus) {
    if (inDriverFiles
        || gpus.size() > MAX_STUCK_GPUS
        || Set.copyOf(gpus).size() < gpus.size()
        || !gpus.stream().allMatch(PciAddress::isValid)) {
      return Optional.empty();
    }
    var rest = new NvmlSource(files, nvml, context, trends, Set.copyOf(gpus));
    rest.driver = driver;
    return Optional.of(rest);
  }

  @Override
  public void invalidateCaches() {
    restsUntil = Duration.ZERO;
    nvml.forgetErrors();
  }

  @Override
  public NvmlReading read() throws IOException {
    if (context.held().getAsBoolean()) {
      return closed("the node is on hold");
    }
    NvidiaDriver now = readDriver();
    if (!now.loaded()) {
      return closed("the nvidia module is not loaded");
    }
    if (!open && !opensWithoutRepairing(now)) {
      return closed(
          "nvidia_uvm is not loaded or a device node is wrong, and opening NVML would repair that"
              + " unasked");
    }
    if (last == null || context.uptime().get().compareTo(restsUntil) >= 0) {
      last = sample(now);
    }
    return last;
  }

  /** A stuck call keeps the driver as it is, and the stuck GPU's own file would hang too. */
  private NvidiaDriver readDriver() throws IOException {
    NvidiaDriver known = driver;
    if (known != null && !stuck.isEmpty()) {
      return known;
    }
    inDriverFiles = true;
    try {
      NvidiaDriver now = driverSource.read();
      if (known != null && !Objects.equals(known.version(), now.version())) {
        nvml.forgetErrors();
      }
      driver = now;
      return now;
    } finally {
      inDriverFiles = false;
    }
  }

  private NvmlReading sample(NvidiaDriver now) {
    starting = !open;
    Duration begunAt = context.uptime().get();
    NvmlSample sample =
        nvml.sample(
            now.gpus().stream()
                .filter(gpu -> !gpu.excluded() && !stuck.contains(gpu.pci()))
                .map(NvidiaDriver.DriverGpu::pci)
                .toList());
    if (sample.code() == NvmlCode.HUNG) {
      open = false;
      return new NvmlReading(null, "the call was given up", Map.of());
    }
    // The operator unloads the driver as soon as the last job has gone.
    if (sample.gpus().stream().anyMatch(NvmlSource::hasJob) && !now.managedByOperator()) {
      open = nvml.keepOpen();
    } else if (stuck.isEmpty()) {
      release();
      Duration endedAt = context.uptime().get();
      Duration rest = endedAt.minus(begunAt).multipliedBy(REST_PER_OPENING);
      restsUntil = endedAt.plus(Collections.min(List.of(rest, LONGEST_REST)));
    }
    return withTrends(withStuckGpus(sample));
  }

  private static boolean hasJob(NvmlGpu gpu) {
    return gpu.has(NvmlValue.HAS_PROCESSES) || gpu.has(NvmlValue.BUSY_PERCENT);
  }

  private NvmlSample withStuckGpus(NvmlSample sample) {
    return stuck.isEmpty() || sample.code() != NvmlCode.SUCCESS
        ? sample
        : new NvmlSample(
            sample.code(),
            sample.cudaVersion(),
            Stream.concat(
                    sample.gpus().stream().filter(gpu -> !stuck.contains(gpu.pci())),
                    stuck.stream().map(pci -> NvmlGpu.unreadable(pci, NvmlCode.HUNG)))
                .sorted(Comparator.comparing(NvmlGpu::pci))
                .toList());
  }

  private NvmlReading withTrends(NvmlSample sample) {
    Duration now = context.uptime().get();
    trends.noteAnswers(sample.gpus(), now);
    var followed = new HashMap<String, NvmlReading.Trend>();
    sample.gpus().stream()
        .filter(NvmlGpu::answers)
        .forEach(gpu ->
            followed.put(
                gpu.pci(),
                trends.update(gpu, speedOf(gpu), now, context.settling().getAsBoolean())));
    return new NvmlReading(sample, "", followed);
  }

  /** Right after NVML has said how busy the GPU is, and only if that can tell anything. */
  private @Nullable PcieSpeed speedOf(NvmlGpu gpu) {
    PcieSpeed earlier = trends.speedUnderLoad(gpu.pci());
    boolean telling =
        gpu.isBusy()
            || (earlier != null && earlier.isSlow() && !PciSource.isAsleep(files, gpu.pci()));
    return telling ? PcieSpeed.read(files, gpu.pci(), earlier).orElse(null) : null;
  }

  /**
   * As root, NVML quietly does nvidia-modprobe's work: a repair that no policy would have allowed.
   */
  private boolean opensWithoutRepairing(NvidiaDriver now) {
    return (files.exists("/sys/module/nvidia_uvm") || files.exists("/sys/module/nvidia_vgpu_vfio"))
        && now.nodes().wrong(DeviceFamily.NVIDIA).stream()
            .allMatch(node -> node.ifMissing() == null)
        && now.nodes().wrong(DeviceFamily.NVIDIA_UVM).isEmpty();
  }

  private NvmlReading closed(String why) {
    release();
    nvml.forgetErrors();
    last = null;
    trends.noteAnswers(List.of(), context.uptime().get());
    return new NvmlReading(null, why, Map.of());
  }

  private void release() {
    nvml.release();
    open = false;
  }
}
