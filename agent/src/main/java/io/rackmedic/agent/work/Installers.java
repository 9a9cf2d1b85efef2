package io.rackmedic.agent.work;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Processes;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Notices programs that are changing packages or drivers. */
public final class Installers {
  // As in /proc/PID/comm, which keeps 15 characters. unattended-upgrades is left out because its
  // shutdown helper always runs; while it installs, dpkg shows.
  private static final Set<String> NAMES =
      Set.of(
          "apt",
          "apt-get",
          "aptitude",
          "dpkg",
          "rpm",
          "yum",
          "dnf",
          "dnf5",
          "dnf-automatic",
          "tdnf",
          "zypper",
          "pacman",
          "dkms",
          "akmods",
          "depmod",
          "nvidia-installe",
          "nvidia-uninstal",
          "cuda-installer",
          "mlnxofedinstall",
          "amdgpu-install",
          "openibd");

  private Installers() {}

  public static Optional<String> running(HostFiles files) throws IOException {
    return Processes.find(files, NAMES).entrySet().stream()
        .filter(process -> isRoot(files, process.getKey()))
        .map(process -> process.getValue() + " (process " + process.getKey() + ") is running")
        .findFirst();
  }

  /** Otherwise any user's 'apt search', or a job named dpkg, would stop repairs. */
  private static boolean isRoot(HostFiles files, String pid) {
    return Processes.userId(files, pid).orElse(0L) == 0;
  }
}
