package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.kernel.MachineInfo;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Traits;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds a node in a multi-node NVLink domain that has no IMEX channel, without which NCCL fails.
 */
public final class ImexCheck implements Check {
  private static final Pattern MULTI_NODE_MODEL = Pattern.compile("\\bGB[23]00\\b");
  // Only a few machines with these have an NVLink fabric.
  private static final Pattern SOMETIMES_MULTI_NODE_MODEL = Pattern.compile("\\bGH200\\b");

  @Override
  public String name() {
    return "imex";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    NvidiaDriver driver = snapshot.get(NvidiaDriver.class);
    if (!driver.loaded()) {
      result.cannotClear(ImexChannels.FOLDER, "the nvidia module is not loaded");
      return;
    }
    boolean inFabric =
        snapshot.find(EarlierAnswers.class).filter(EarlierAnswers::registered).isPresent();
    boolean needed =
        inFabric
            ? has(driver, MULTI_NODE_MODEL) || has(driver, SOMETIMES_MULTI_NODE_MODEL)
            : has(driver, MULTI_NODE_MODEL) && !isKnownToLackFabric(snapshot);
    if (!needed || isProvided(driver.imex(), snapshot)) {
      return;
    }
    String evidence = "jobs need an IMEX channel to use NVLink between nodes, and ";
    if (driver.imex() instanceof ImexChannels.Absent absent) {
      boolean mayComeOnDemand = absent.hasKubelet() || absent.hasEmptyFolder();
      result.raise(
          FindingKind.IMEX_CHANNEL_MISSING,
          inFabric && !mayComeOnDemand ? Severity.DEGRADED : Severity.INFO,
          ImexChannels.FOLDER,
          evidence + "there is none",
          "Unless the scheduler makes a channel for each job, run: mkdir -p %1$s && rm -f %1$s/channel0 && mknod -m 666 %1$s/channel0 c %2$d 0. To keep it, put 'options nvidia NVreg_CreateImexChannel0=1' into /etc/modprobe.d and rebuild the initramfs."
              .formatted(ImexChannels.FOLDER, absent.major()));
    } else {
      result.raise(
          FindingKind.IMEX_CHANNEL_MISSING,
          inFabric ? Severity.DEGRADED : Severity.INFO,
          ImexChannels.FOLDER,
          evidence + "/proc/devices does not list nvidia-caps-imex-channels",
          "Remove NVreg_ImexChannelCount=0 from /etc/modprobe.d, rebuild the initramfs and"
              + " reboot.");
    }
  }

  /** Whether a job finds a channel, be it the host's or one that the scheduler makes for it. */
  static boolean isProvided(ImexChannels channels, Snapshot snapshot) {
    return switch (channels) {
      case ImexChannels.Present _ -> true;
      case ImexChannels.Unsupported _ -> false;
      case ImexChannels.Absent absent ->
          absent.hasDraDriver()
              || (absent.hasEmptyFolder()
                  && snapshot
                      .find(MachineInfo.class)
                      .filter(machine -> "slurm".equals(machine.traits().get(Traits.SCHEDULER)))
                      .isPresent());
    };
  }

  private static boolean has(NvidiaDriver driver, Pattern model) {
    return driver.gpus().stream()
        .anyMatch(gpu -> gpu.model() != null && model.matcher(gpu.model()).find());
  }

  /** As a workstation or a server of four does. */
  private static boolean isKnownToLackFabric(Snapshot snapshot) {
    List<NvmlGpu> gpus = snapshot.find(NvmlReading.class).map(NvmlReading::gpus).orElse(List.of());
    return !gpus.isEmpty()
        && gpus.stream()
            .allMatch(gpu ->
                gpu.answers()
                    && !gpu.failed().contains(NvmlValue.FABRIC_STATE)
                    && !gpu.has(NvmlValue.FABRIC_STATE));
  }
}
