package io.rackmedic.agent.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.NvmlUsage;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.host.UsageValue;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The processes on the GPUs, and the activity of a training job that keeps a GPU so busy. */
final class SimulatedUsage {
  private record Use(int gpu, int pid) {}

  private final MemoryFiles files;
  private final SimulatedKernel kernel;
  private final Set<Use> uses = new LinkedHashSet<>();
  private final Map<String, Double> millijoules = new HashMap<>();
  private int starts;

  SimulatedUsage(MemoryFiles files, SimulatedKernel kernel) {
    this.files = files;
    this.kernel = kernel;
  }

  void start(int gpu, int pid, String job) {
    if (uses.stream().noneMatch(use -> use.pid() == pid)) {
      kernel.startProcess(pid, "python", 1000, "/dev/nvidia" + gpu);
      files.put("/proc/" + pid + "/stat", pid + " (python) S 1" + " 0".repeat(17) + " " + ++starts);
      files.put(
          "/proc/" + pid + "/cgroup",
          job.contains("/")
              ? startPod(job)
              : "0::/system.slice/slurmstepd.scope/job_" + job + "/step_0/user/task_0");
    }
    uses.add(new Use(gpu, pid));
  }

  /** Returns its container's cgroup. */
  private String startPod(String job) {
    String namespace = job.substring(0, job.indexOf('/'));
    String pod = job.substring(job.indexOf('/') + 1);
    String uid = UUID.nameUUIDFromBytes(job.getBytes(UTF_8)).toString();
    String container = uid.replace("-", "").repeat(2);
    files.put("/var/log/pods/" + namespace + "_" + pod + "_" + uid + "/main/0.log", "");
    files.put("/var/log/containers/" + pod + "_" + namespace + "_main-" + container + ".log", "");
    return "0::/kubepods/pod" + uid + "/" + container;
  }

  /** Returns the GPUs that this leaves with no process. */
  List<Integer> end(int pid) {
    kernel.endProcess(pid);
    List<Integer> had = uses.stream().filter(use -> use.pid() == pid).map(Use::gpu).toList();
    uses.removeIf(use -> use.pid() == pid);
    return had.stream().filter(gpu -> uses.stream().noneMatch(use -> use.gpu() == gpu)).toList();
  }

  void spend(String address, long milliwatts, Duration elapsed) {
    millijoules.merge(address, milliwatts * (elapsed.toMillis() / 1000.0), Double::sum);
  }

  NvmlUsage read(String address, Map<NvmlValue, Long> gpu) {
    var values = new EnumMap<UsageValue, Double>(UsageValue.class);
    values.put(UsageValue.MILLIJOULES, millijoules.getOrDefault(address, 0.0));
    values.put(UsageValue.THERMAL_MARGIN_CELSIUS, 87.0 - gpu.getOrDefault(NvmlValue.CELSIUS, 0L));
    values.put(UsageValue.MEMORY_RESERVED_BYTES, 512 * 0x1p20);
    values.put(UsageValue.ENCODER_PERCENT, 0.0);
    values.put(UsageValue.DECODER_PERCENT, 0.0);
    values.put(UsageValue.VGPU_LICENSED, 0.0);
    if (gpu.getOrDefault(NvmlValue.MIG_MODE, 0L) == 0) {
      double busy = gpu.getOrDefault(NvmlValue.BUSY_PERCENT, 0L);
      values.put(UsageValue.ENGINE_PERCENT, busy);
      values.put(UsageValue.SM_PERCENT, busy * 0.9);
      values.put(UsageValue.TENSOR_PERCENT, busy * 0.55);
      values.put(UsageValue.MEMORY_BANDWIDTH_PERCENT, busy * 0.35);
      values.put(UsageValue.PCIE_RECEIVED_MIB_PER_SECOND, busy * 60);
      values.put(UsageValue.PCIE_TRANSMITTED_MIB_PER_SECOND, busy * 50);
      values.put(UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, busy * 400);
      values.put(UsageValue.NVLINK_TRANSMITTED_MIB_PER_SECOND, busy * 400);
    }
    List<String> pids =
        uses.stream()
            .filter(use -> SimulatedGpus.address(use.gpu()).equals(address))
            .map(use -> Integer.toString(use.pid()))
            .toList();
    return new NvmlUsage(values, pids, false);
  }
}
