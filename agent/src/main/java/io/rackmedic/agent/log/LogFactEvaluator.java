package io.rackmedic.agent.log;

import io.rackmedic.agent.amd.AmdGpu;
import io.rackmedic.agent.amd.AmdGpus;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.rdma.PortState;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one logged fault against the node's present readings.
 *
 * @param earlier what was last concluded, unless the message has come again since
 */
record LogFactEvaluator(
    LogFact fact, LogRule rule, @Nullable Judgement earlier, Snapshot snapshot) {
  // Drivers before 565 cannot say whether a GPU needs recovery, so only a long quiet shows it.
  private static final Duration QUIET_ENOUGH_UNASKED = Duration.ofHours(12);
  private static final String GPU_WORKS = "the GPU works again";

  Duration age() {
    return snapshot.sinceBoot().minusMillis(fact.lastAtMillis());
  }

  boolean was(FaultStatus status) {
    return earlier != null && earlier.status() == status;
  }

  /** Unconfirmed if it could be over, and what would show that has not been read. */
  Judgement judge() {
    if (fact.isMended()) {
      return Judgement.over("the driver has since recovered or been reloaded");
    }
    if (rule.live() == Severity.INFO) {
      return Judgement.ignored("from the kernel log; the present state is checked separately");
    }
    if (earlier != null && was(FaultStatus.OVER)) {
      return earlier;
    }
    return whyIgnored().orElseGet(this::byRule);
  }

  private Optional<Judgement> whyIgnored() {
    if (onBus().filter(device -> !device.servesHost()).isPresent()) {
      return Optional.of(Judgement.ignored("the host's jobs do not use this device"));
    }
    if (isAboutSpareAdapter()) {
      return Optional.of(Judgement.ignored("no RDMA port of this adapter is or has been in use"));
    }
    boolean unread =
        snapshot.find(PciBus.class).isEmpty()
            || (isAboutAdapter() && snapshot.find(RdmaPorts.class).isEmpty());
    return Optional.ofNullable(earlier).filter(_ -> unread && was(FaultStatus.IGNORED));
  }

  private Judgement byRule() {
    if (rule.until() != LogRule.Until.NVML_WORKS && age().compareTo(rule.lasts()) < 0) {
      return Judgement.ACTIVE;
    }
    return switch (rule.until()) {
      case AGED -> Judgement.over("the message has not been logged again");
      case GPU_WORKS -> byGpus(this::works, GPU_WORKS);
      case AMD_GPU_WORKS -> byAmdGpus();
      case ADAPTER_WORKS -> byAdapter();
      case NVML_WORKS -> byLibrary();
      case NO_RECOVERY_NEEDED ->
          byGpus(
              gpu -> gpu.get(NvmlValue.RECOVERY_ACTION).equals(Optional.of(0L)),
              "NVML now says that the GPU needs no recovery");
      case REPAIRED ->
          was(FaultStatus.ACTIVE)
              ? Judgement.ACTIVE
              : Judgement.over("it was logged long before it was first read, and not since");
      case REBOOT -> Judgement.ACTIVE;
    };
  }

  /** The message may be any container's, so only the host's own NVML can make it a fault. */
  private Judgement byLibrary() {
    NvmlSample sample = sample();
    if (sample != null && sample.code() == NvmlCode.VERSION_MISMATCH) {
      return Judgement.ACTIVE;
    }
    return sample != null && sample.code() == NvmlCode.SUCCESS
        ? Judgement.over("the host's own libraries match the module")
        : Judgement.unconfirmed(whyNoNvml());
  }

  private Judgement byGpus(Predicate<NvmlGpu> works, String reason) {
    NvmlSample sample = sample();
    // With no library nothing could ever show that it is over, so the fault stays active.
    if ((sample != null && sample.code() == NvmlCode.NO_LIBRARY)
        || onBus().filter(gpu -> Boolean.FALSE.equals(gpu.answers())).isPresent()) {
      return Judgement.ACTIVE;
    }
    if (sample == null || sample.code() != NvmlCode.SUCCESS) {
      boolean asked =
          sample != null
              || (snapshot.find(NvmlReading.class).isEmpty()
                  && !snapshot.awaits(NvmlReading.class));
      return unread(asked, whyNoNvml());
    }
    // A fact about the driver, an NVSwitch or a bridge is about every GPU.
    boolean all =
        fact.device().equals(KernelModule.NVIDIA.word())
            || rule.kind() == FindingKind.NVSWITCH_SXID
            || rule.kind() == FindingKind.GPU_BRIDGE_ERROR;
    List<NvmlGpu> gpus =
        sample.gpus().stream().filter(gpu -> all || gpu.pci().equals(fact.device())).toList();
    List<NvmlGpu> notWorking = gpus.stream().filter(works.negate()).toList();
    if (gpus.isEmpty() || !notWorking.stream().allMatch(LogFactEvaluator::gaveError)) {
      return Judgement.ACTIVE;
    }
    return notWorking.isEmpty()
        ? Judgement.over(reason)
        : unread(true, "NVML returns errors for " + notWorking.getFirst().pci());
  }

  /**
   * A device that does not answer keeps an active fault active. It makes none, and one that was not
   * asked, as under a hold, says nothing either way.
   */
  private Judgement unread(boolean asked, String why) {
    return asked && was(FaultStatus.ACTIVE) ? Judgement.ACTIVE : Judgement.unconfirmed(why);
  }

  private static boolean gaveError(NvmlGpu gpu) {
    return gpu.code() == NvmlCode.SUCCESS
        ? !gpu.has(NvmlValue.RECOVERY_ACTION)
            && (gpu.failed().contains(NvmlValue.RECOVERY_ACTION)
                || gpu.failed().contains(NvmlValue.CELSIUS))
        : gpu.code() != NvmlCode.GPU_LOST && gpu.code() != NvmlCode.RESET_REQUIRED;
  }

  /**
   * That a GPU answers shows that it has started and is on the bus, but not that an Xid is over.
   */
  private boolean works(NvmlGpu gpu) {
    if (gpu.code() != NvmlCode.SUCCESS
        || gpu.get(NvmlValue.CELSIUS).isEmpty()
        || gpu.failed().contains(NvmlValue.RECOVERY_ACTION)) {
      return false;
    }
    return gpu.get(NvmlValue.RECOVERY_ACTION)
        .map(action -> action == 0)
        .orElse(
            fact.code() == null
                || (age().compareTo(QUIET_ENOUGH_UNASKED) >= 0
                    && !gpu.has(NvmlValue.ECC_UNCORRECTED)));
  }

  private @Nullable NvmlSample sample() {
    return snapshot.find(NvmlReading.class).map(NvmlReading::sample).orElse(null);
  }

  private String whyNoNvml() {
    return snapshot
        .find(NvmlReading.class)
        .map(NvmlReading::whyUnread)
        .orElse("NVML has not answered");
  }

  private Judgement byAmdGpus() {
    AmdGpus amd = snapshot.find(AmdGpus.class).orElse(null);
    if (amd == null) {
      return unread(!snapshot.awaits(AmdGpus.class), "the GPU's sensors have not answered");
    }
    List<AmdGpu> gpus =
        amd.gpus().stream()
            .filter(gpu -> !fact.hasAddress() || gpu.pci().equals(fact.device()))
            .toList();
    return !gpus.isEmpty()
            && gpus.stream().allMatch(gpu -> gpu.readings().containsKey(Metric.GPU_TEMPERATURE))
        ? Judgement.over(GPU_WORKS)
        : Judgement.ACTIVE;
  }

  private Judgement byAdapter() {
    RdmaPorts rdma = snapshot.find(RdmaPorts.class).orElse(null);
    if (rdma == null) {
      return unread(!snapshot.awaits(RdmaPorts.class), "the ports have not been read");
    }
    return rdma.ports().stream()
            .anyMatch(port ->
                port.isActive()
                    && port.adapter().pci() != null
                    && PciDevice.slotOf(port.adapter().pci())
                        .equals(PciDevice.slotOf(fact.device())))
        ? Judgement.over("the adapter works again")
        : Judgement.ACTIVE;
  }

  private Optional<PciDevice> onBus() {
    return snapshot.find(PciBus.class).flatMap(bus -> bus.at(fact.device()));
  }

  private boolean isAboutAdapter() {
    return List.of(FindingKind.HCA_ERROR, FindingKind.HCA_HOT, FindingKind.HCA_CABLE)
        .contains(rule.kind());
  }

  /** A cable belongs to one function of a card; its firmware and its heat to them all. */
  private boolean isAboutSpareAdapter() {
    String adapter =
        rule.kind() == FindingKind.HCA_CABLE ? fact.device() : PciDevice.slotOf(fact.device());
    return isAboutAdapter()
        && snapshot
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
}
