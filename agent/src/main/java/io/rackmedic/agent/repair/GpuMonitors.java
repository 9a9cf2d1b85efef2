package io.rackmedic.agent.repair;

import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.ActionResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Clears the monitors off the GPUs for a repair. One that cannot be cleared puts the repair off:
 * otherwise the repair would fail as "in use", and a reboot would follow.
 *
 * @param devices the device nodes that must be free
 */
record GpuMonitors(RepairContext context, Predicate<String> devices) {
  private static final List<String> UNITS =
      List.of(
          "nvidia-dcgm-exporter", "dcgm-exporter", "nvsm", "nvidia-dcgm", "dcgm", "nvidia-imex");
  static final String KUBELET = "kubelet";
  private static final String KUBELET_TIMER = "rackmedic-start-kubelet";
  private static final int SECONDS_TO_EXIT = 30;

  /** False, and a refusal, if any is left. */
  boolean stop(Transcript transcript) throws IOException {
    if (!context.services().releaseGpus()) {
      transcript.refuse(
          "one of the agent's calls into the driver is stuck, and keeps the GPUs open");
      return false;
    }
    return (inPods().isEmpty() || stopThoseInPods(transcript))
        && context.stopServices(UNITS, transcript)
        && areAllGone(transcript);
  }

  private List<DeviceUsers.User> inPods() throws IOException {
    return inTheWay().filter(user -> user.isMonitor() && user.isInPod()).toList();
  }

  private Stream<DeviceUsers.User> inTheWay() throws IOException {
    return DeviceUsers.of(context.files(), devices).stream().filter(user -> !user.isPartOfDriver());
  }

  /** As NVIDIA's mig-parted does it. A running kubelet would start them again at once. */
  private boolean stopThoseInPods(Transcript transcript) throws IOException {
    List<DeviceUsers.User> monitors = inPods();
    if (!Stream.of("systemctl", "systemd-run", "kill").allMatch(context::has)
        || !context.stateOf(KUBELET).isActive()) {
      transcript.defer(
          monitors.getFirst()
              + ", and would be started again, since Rackmedic finds no kubelet unit to stop");
      return false;
    }
    // The agent may be a pod itself. If it died now, only the kubelet could start it again.
    context.undoLog().push(Absence.NOTICED, "systemctl", "stop", KUBELET_TIMER + ".timer");
    if (!transcript
        .add(
            context.run(
                "systemd-run",
                "--unit=" + KUBELET_TIMER,
                "--on-active=15m",
                "--timer-property=RemainAfterElapse=no",
                "systemctl",
                "start",
                KUBELET))
        .succeeded()) {
      transcript.defer("no timer could be set that starts the kubelet again");
      return false;
    }
    if (!context.stopService(KUBELET, Absence.UNNOTICED, transcript)) {
      return false;
    }
    inPods().forEach(monitor -> transcript.add(context.run("kill", monitor.pid())));
    for (int second = 0; second < SECONDS_TO_EXIT && !inPods().isEmpty(); second++) {
      context.host().control().pause(Duration.ofSeconds(1));
    }
    return true;
  }

  private boolean areAllGone(Transcript transcript) throws IOException {
    Optional<DeviceUsers.User> left =
        DeviceUsers.lasting(context.host(), devices, user -> !user.isPartOfDriver());
    left.ifPresent(user ->
        transcript.defer(
            user.isMonitor()
                ? user + ", and Rackmedic cannot stop it"
                : ActionResult.IN_USE + user));
    return left.isEmpty();
  }
}
