package io.rackmedic.agent.system;

import io.rackmedic.core.text.BadInputException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The site's say about mounts.
 *
 * @param required mount points that every job needs
 * @param ignore folders at and beneath which no mount is looked at, unless it is required
 */
public record MountSettings(List<String> required, List<String> ignore) {
  public static final MountSettings DEFAULT = new MountSettings(List.of(), List.of());

  /** Jobs need nothing here, and updates remount it. */
  private static final List<String> BOOT = List.of("/boot", "/efi");

  /** What is mounted beneath these belongs to a job, a container, a user or the kernel. */
  private static final List<String> TRANSIENT =
      List.of(
          "/dev",
          "/media",
          "/proc",
          "/run",
          "/snap",
          "/sys",
          "/tmp",
          "/var/tmp",
          "/var/snap",
          "/var/lib/containerd",
          "/var/lib/containers",
          "/var/lib/docker",
          "/var/lib/kubelet",
          "/var/lib/rancher",
          "/var/spool");

  /** Kubernetes' volumes and snapshots, wherever a site keeps the kubelet's and runtime's data. */
  private static final Pattern OF_A_POD =
      Pattern.compile("/kubernetes\\.io[~/]|/volume-subpaths/|/io\\.containerd\\.");

  /** A mount point as the kernel shows it. */
  public static String parsePoint(String typed) {
    if (!typed.startsWith("/") || (typed + "/").matches(".*/\\.\\.?/.*")) {
      throw new BadInputException("'" + typed + "' is not an absolute path, such as /scratch.");
    }
    return Mount.tidy(typed);
  }

  boolean watches(String point) {
    return required.contains(point)
        || !(Stream.concat(BOOT.stream(), ignore.stream()).anyMatch(at -> Mount.holds(at, point))
            || TRANSIENT.stream().anyMatch(at -> Mount.holds(at, point) && !at.equals(point))
            || OF_A_POD.matcher(point).find());
  }
}
