package io.rackmedic.agent.service;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.action.Service;
import java.util.Optional;
import java.util.stream.Stream;

/** A watched daemon. */
public enum Daemon {
  FABRIC_MANAGER("nv-fabricmanage", "nvidia-fabricmanager"),
  PERSISTENCE("nvidia-persiste", "nvidia-persistenced"),
  /** Its unit is opensmd where OFED installed it. */
  OPENSM("opensm", "opensm");

  private final String process;
  private final String unit;

  Daemon(String process, String unit) {
    this.process = process;
    this.unit = unit;
  }

  public static Daemon of(Service service) {
    return switch (service) {
      case NVIDIA_FABRICMANAGER -> FABRIC_MANAGER;
      case NVIDIA_PERSISTENCED -> PERSISTENCE;
    };
  }

  /** As in {@code /proc/PID/comm}, which keeps 15 characters. */
  public String process() {
    return process;
  }

  /** What findings call it. */
  public String label() {
    return unit;
  }

  /** The unit that starts it at boot, if the host has been set up so. */
  public Optional<String> enabledUnit(HostFiles files) {
    return (this == OPENSM
            ? Stream.of("opensmd.service", "opensm.service")
            : Stream.of(unit + ".service"))
        .filter(name -> isEnabled(files, name))
        .findFirst();
  }

  static boolean isEnabled(HostFiles files, String unit) {
    return Stream.of("multi-user.target", "default.target", "network.target", "rdma-hw.target")
        .anyMatch(target ->
            files.linkName("/etc/systemd/system/" + target + ".wants/" + unit).isPresent());
  }
}
