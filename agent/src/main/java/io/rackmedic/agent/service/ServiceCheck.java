package io.rackmedic.agent.service;

import io.rackmedic.agent.nvidia.EarlierAnswers;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaModules;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the daemons that this node needs and that are not running. */
public final class ServiceCheck implements Check {
  @Override
  public String name() {
    return "services";
  }

  /**
   * Fabric Manager is needed wherever there are NVSwitches; the others only where they are enabled.
   */
  private static List<Daemon> expected(Snapshot snapshot) {
    boolean gpus =
        snapshot.find(NvidiaDriver.class).filter(driver -> !driver.gpus().isEmpty()).isPresent();
    boolean infiniBand =
        snapshot.find(RdmaPorts.class).stream()
            .flatMap(rdma -> rdma.serving().stream())
            .anyMatch(RdmaPort::isInfiniBand);
    return Stream.of(Daemon.values())
        .filter(daemon ->
            switch (daemon) {
              case FABRIC_MANAGER -> gpus && snapshot.get(PciBus.class).hasNvswitches();
              case PERSISTENCE -> gpus && snapshot.get(Services.class).enabled().contains(daemon);
              case OPENSM -> infiniBand && snapshot.get(Services.class).enabled().contains(daemon);
            })
        .toList();
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    // Without these, a daemon would seem not to be expected, and its finding would clear.
    NvidiaDriver driver = snapshot.get(NvidiaDriver.class);
    List<RdmaPort> ports = snapshot.get(RdmaPorts.class).serving();
    for (Daemon daemon : expected(snapshot)) {
      Set<Daemon> running = snapshot.get(Services.class).running();
      if (running == null) {
        result.cannotTell(
            daemon.label(),
            "cannot see whether "
                + daemon.label()
                + " runs: the host's processes are hidden from here");
      } else if (daemon == Daemon.OPENSM) {
        boolean unmanaged =
            ports.stream().filter(RdmaPort::isInfiniBand).noneMatch(RdmaPort::isActive)
                && ports.stream().anyMatch(RdmaPort::awaitsSubnetManager);
        if (!running.contains(daemon) || unmanaged) {
          result.raise(
              FindingKind.SUBNET_MANAGER_DOWN,
              Severity.DEGRADED,
              daemon.label(),
              "this host is set up to run opensm, and it "
                  + (running.contains(daemon)
                      ? "has configured none of the host's own ports"
                      : "is not running"),
              "Check with 'sminfo' that no other subnet manager is in charge of the fabric. Then"
                  + " run 'rackmedic approve NODE' to restart opensm.");
        }
      } else if (!running.contains(daemon)
          && daemon == Daemon.FABRIC_MANAGER
          && snapshot.awaits(NvmlReading.class)) {
        result.cannotTell(
            daemon.label(), "NVML has not yet said whether Fabric Manager may simply be started");
      } else if (!running.contains(daemon) && mustResetFirst(daemon, driver, snapshot)) {
        result.raise(
            new Finding(
                    FindingKind.SERVICE_DOWN.word(),
                    Severity.FAILED,
                    daemon.label(),
                    null,
                    "Fabric Manager has stopped since the GPUs registered with it, and NVIDIA"
                        + " allows a new start only after their reset",
                    "Drain the node, reset all of its GPUs and then start Fabric Manager."
                        + " 'rackmedic repair NODE reset-gpu' does that.",
                    name())
                .needing(Cure.RESET));
      } else if (!running.contains(daemon)) {
        boolean fabric = daemon == Daemon.FABRIC_MANAGER;
        result.raise(
            FindingKind.SERVICE_DOWN,
            fabric ? Severity.FAILED : Severity.DEGRADED,
            daemon.label(),
            fabric
                ? "Fabric Manager is not running, and CUDA cannot start without it on a node with"
                    + " NVSwitches"
                : "the daemon is enabled but not running, so each job waits for the GPUs to start",
            driver.managedByOperator()
                ? NvidiaModules.OPERATOR_ADVICE
                : !snapshot.get(Services.class).enabled().contains(daemon)
                    ? "Install "
                        + daemon.label()
                        + " in the driver's version, and enable it with systemctl."
                    : "Start it with 'rackmedic check --fix'. If it stops again, see 'journalctl -u"
                        + " "
                        + daemon.label()
                        + "'.");
      }
    }
  }

  /**
   * GPUs register from Hopper on. Before that, Fabric Manager resets the switches when it starts.
   */
  private static boolean mustResetFirst(Daemon daemon, NvidiaDriver driver, Snapshot snapshot) {
    return daemon == Daemon.FABRIC_MANAGER
        && !driver.managedByOperator()
        && snapshot.get(Services.class).enabled().contains(daemon)
        && snapshot.get(EarlierAnswers.class).registered();
  }

  public static void export(Snapshot snapshot, Samples samples) {
    Set<Daemon> running = snapshot.get(Services.class).running();
    if (running != null) {
      expected(snapshot)
          .forEach(daemon ->
              samples.putFlag(Metric.SERVICE_RUNNING, running.contains(daemon), daemon.label()));
    }
  }
}
