package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.kernel.DeviceMajors;
import java.io.IOException;

/** The device nodes through which GPUs share memory with those of other nodes. */
public sealed interface ImexChannels {
  String FOLDER = "/dev/nvidia-caps-imex-channels";

  /** At least one channel is there. */
  record Present() implements ImexChannels {}

  /** The driver has no channels: it is not loaded, is too old, or has been told to have none. */
  record Unsupported() implements ImexChannels {}

  /**
   * The driver has channels, and the host has no device node for any.
   *
   * @param hasEmptyFolder Slurm's IMEX plugin leaves it empty, and makes a channel inside each job
   * @param hasKubelet whether a pod may be given a channel that the host does not have
   * @param hasDraDriver whether NVIDIA's driver for Kubernetes is there to do that
   */
  record Absent(int major, boolean hasEmptyFolder, boolean hasKubelet, boolean hasDraDriver)
      implements ImexChannels {}

  static ImexChannels read(HostFiles files, DeviceMajors majors) {
    Integer major = majors.of("nvidia-caps-imex-channels").orElse(null);
    if (major == null) {
      return new Unsupported();
    }
    if (hasChannel(files, FOLDER, major) || hasChannel(files, Nvml.OPERATOR_ROOT + FOLDER, major)) {
      return new Present();
    }
    boolean kubelet = files.exists("/var/lib/kubelet");
    return new Absent(
        major,
        files.exists(FOLDER) && files.optionalList(FOLDER).isEmpty(),
        kubelet,
        kubelet && files.exists("/var/lib/kubelet/plugins/compute-domain.nvidia.com"));
  }

  /** The major changes when the driver is loaded again, and a node with the old one is no use. */
  private static boolean hasChannel(HostFiles files, String folder, int major) {
    return files.optionalList(folder).stream()
        .filter(name -> name.startsWith("channel"))
        .limit(16)
        .anyMatch(name -> isChannel(files, folder + "/" + name, major));
  }

  private static boolean isChannel(HostFiles files, String path, int major) {
    try {
      return files.status(path).filter(found -> found.isDevice(major, found.minor())).isPresent();
    } catch (IOException e) {
      // A folder that only its users may enter.
      return true;
    }
  }
}
