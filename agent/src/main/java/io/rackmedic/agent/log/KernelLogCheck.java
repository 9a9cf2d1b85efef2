package io.rackmedic.agent.log;

import io.rackmedic.agent.amd.AmdGpu;
import io.rackmedic.agent.amd.AmdGpus;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.rdma.PortState;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Raises what the kernel log has said, until the node shows that it is over. */
public record KernelLogCheck(LogCatalogue catalogue) implements Check {
  public static final String NAME = "kernel-log";
  private static final Duration FORMER_FAULTS_SHOWN = Duration.ofDays(1);
  // Drivers before 565 cannot say whether a GPU needs recovery, so only a long quiet shows it.
  private static final Duration QUIET_ENOUGH_UNASKED = Duration.ofHours(12);

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void examine(Snapshot snapshot, Verdict verdict) {
    LogReading log = snapshot.get(LogReading.class);
    if (log.problem() != null && hasHardware(snapshot)) {
      verdict.cannotTell(null, log.problem());
    }
    for (LogFindings.Judged judged : LogFindings.judge(log.memory().facts(), catalogue)) {
      LogFact fact = judged.fact();
      LogRule rule = judged.rule();
      Duration age = snapshot.sinceBoot().minusMillis(fact.lastAtMillis());
      String excuse = excuse(fact, rule, age, snapshot);
      boolean isFault = rule.severity().isFault() && fact.tripped() && excuse == null;
      // What was once a fault stays in view for longer than what never was.
      boolean wasFault = rule.severity().isFault() && fact.tripped();
      boolean isRecent = age.compareTo(wasFault ? FORMER_FAULTS_SHOWN : rule.lasts()) < 0;
      if (isFault || (isRecent && (wasFault || !fact.isMended()))) {
        judged.raise(verdict, excuse);
      }
    }
  }

  private static boolean hasHardware(Snapshot snapshot) {
    return snapshot.find(PciBus.class).filter(bus -> bus.devices().isEmpty()).isEmpty()
        || snapshot.find(RdmaPorts.class).filter(rdma -> rdma.ports().isEmpty()).isEmpty();
  }

  /** Why the fact is no fault now. What cannot be read excuses nothing. */
  private static @Nullable String excuse(
      LogFact fact, LogRule rule, Duration age, Snapshot snapshot) {
    if (fact.isMended()) {
      return "the driver has since recovered or been reloaded";
    }
    if (rule.infoWhenLive()) {
      return "from the kernel log; the present state is checked separately";
    }
    if (snapshot
        .find(PciBus.class)
        .flatMap(bus -> bus.at(fact.device()))
        .filter(device -> !device.servesHost())
        .isPresent()) {
      return "the host's jobs do not use this device";
    }
    if (isAboutSpareAdapter(fact, rule, snapshot)) {
      return "no RDMA port of this adapter is or has been in use";
    }
    boolean aged = age.compareTo(rule.lasts()) >= 0;
    List<NvmlGpu> gpus = nvmlGpus(fact, snapshot);
    return switch (rule.until()) {
      case AGED -> aged ? "it has not come again" : null;
      case GPU_WORKS ->
          aged
                  && (gpus.isEmpty()
                      ? amdWorks(fact, snapshot)
                      : gpus.stream().allMatch(gpu -> works(gpu, fact, age)))
              ? "the GPU works again"
              : null;
      case ADAPTER_WORKS ->
          aged
                  && snapshot.find(RdmaPorts.class).stream()
                      .flatMap(rdma -> rdma.ports().stream())
                      .anyMatch(port ->
                          port.isActive()
                              && port.adapter().pci() != null
                              && PciDevice.slotOf(port.adapter().pci())
                                  .equals(PciDevice.slotOf(fact.device())))
              ? "the adapter works again"
              : null;
      case NVML_WORKS -> gpus.isEmpty() ? null : "the host's own libraries match the module";
      case NO_RECOVERY_NEEDED ->
          aged
                  && !gpus.isEmpty()
                  && gpus.stream()
                      .allMatch(gpu -> gpu.get(NvmlValue.RECOVERY_ACTION).equals(Optional.of(0L)))
              ? "NVML now says that none is needed"
              : null;
      case REBOOT -> null;
    };
  }

  /** The GPU that a fact is about; all of them if it is about the driver or an NVSwitch. */
  private static List<NvmlGpu> nvmlGpus(LogFact fact, Snapshot snapshot) {
    boolean all = fact.device().equals("nvidia") || fact.rule().startsWith("sxid");
    return snapshot.find(NvmlReading.class).stream()
        .flatMap(nvml -> nvml.gpus().stream())
        .filter(gpu -> all || gpu.pci().equals(fact.device()))
        .toList();
  }

  /**
   * That a GPU answers shows that it has started and is on the bus, but not that an Xid is over.
   */
  private static boolean works(NvmlGpu gpu, LogFact fact, Duration age) {
    if (gpu.code() != NvmlCode.SUCCESS
        || gpu.get(NvmlValue.CELSIUS).isEmpty()
        || gpu.failed().contains(NvmlValue.RECOVERY_ACTION)) {
      return false;
    }
    return gpu.get(NvmlValue.RECOVERY_ACTION)
        .map(action -> action == 0)
        .orElse(
            fact.code() == null
                || (age.compareTo(QUIET_ENOUGH_UNASKED) >= 0
                    && !gpu.has(NvmlValue.ECC_UNCORRECTED)));
  }

  /** A cable belongs to one function of a card; its firmware and its heat to them all. */
  private static boolean isAboutSpareAdapter(LogFact fact, LogRule rule, Snapshot snapshot) {
    if (!List.of(FindingKind.HCA_ERROR, FindingKind.HCA_HOT, FindingKind.HCA_CABLE)
        .contains(rule.kind())) {
      return false;
    }
    String adapter =
        rule.kind() == FindingKind.HCA_CABLE ? fact.device() : PciDevice.slotOf(fact.device());
    return snapshot
        .find(RdmaPorts.class)
        .filter(rdma ->
            Stream.concat(
                    rdma.ports().stream()
                        .filter(port -> port.state() != PortState.DOWN)
                        .map(RdmaPort::identity),
                    snapshot.baseline().ports().keySet().stream())
                .noneMatch(identity -> identity.startsWith(adapter)))
        .isPresent();
  }

  private static boolean amdWorks(LogFact fact, Snapshot snapshot) {
    List<AmdGpu> gpus =
        snapshot.find(AmdGpus.class).stream()
            .flatMap(amd -> amd.gpus().stream())
            .filter(gpu -> fact.device().equals("amdgpu") || gpu.pci().equals(fact.device()))
            .toList();
    return !gpus.isEmpty()
        && gpus.stream().allMatch(gpu -> gpu.readings().containsKey(Metric.GPU_TEMPERATURE));
  }
}
