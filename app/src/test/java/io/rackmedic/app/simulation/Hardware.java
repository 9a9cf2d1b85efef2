package io.rackmedic.app.simulation;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.app.simulation.Fault.Kind;
import io.rackmedic.core.action.ActionType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What is truly wrong with a node, and how that shows in sysfs, NVML and the kernel log. */
final class Hardware {
  /** GPU 1 is the one that gets lost or stops answering, and every other GPU fault is on GPU 0. */
  static final String GPU = SimulatedGpus.address(0);

  static final String LOSABLE_GPU = SimulatedGpus.address(1);

  /** Port 0 is on the switch that dies, and can be down or slow. Port 1 can flap. */
  static final int PORTS = 2;

  static final int FLAPPING_PORT = 1;

  static final String CONTAINER_MISMATCH =
      "NVRM: API mismatch: the client has the version 570.10.01, but";
  static final String HARMLESS_XID = xid(GPU, 13, "Graphics Exception: ESR 0x404600=0x80000002");
  static final String XID_119 = xid(GPU, 119, "Timeout waiting for RPC from GSP");

  /** The uptime at which the agent and the scheduler's daemon start. */
  static final Duration UPTIME_AT_START = Duration.ofSeconds(30);

  /** The agent reads an active port's rate at every tenth tick, and the PCI bus at every fifth. */
  private static final Set<Kind> READ_SELDOM =
      Set.of(Kind.PORT_SLOW, Kind.PCIE_NARROW, Kind.GPU_LOST, Kind.XID_79);

  private static final Duration BETWEEN_FLAPS = Duration.ofSeconds(20);
  private static final long ALL_NVLINKS = (1L << 18) - 1;

  final SimulatedHost host;

  /** When a port lost its link, other than in a boot or a repair. */
  final List<Instant> linkLosses = new ArrayList<>();

  /** Every fault that it has had. */
  final List<Fault> allFaults = new ArrayList<>();

  private final World world;
  private final Runnable onChange;
  private final Consumer<Duration> onChangeReadSeldom;
  private final HostParts parts;
  private final Map<Kind, Fault> faults = new EnumMap<>(Kind.class);
  private Instant bootedAt;
  private Instant trainedAt;
  private Instant nvmlErrorEndsAt;
  private Instant nextFlapAt = Instant.EPOCH;
  private boolean portIsDown;
  private long uncorrectedErrors;
  private int boots;

  Hardware(World world, String name, Runnable onChange, Consumer<Duration> onChangeReadSeldom) {
    this.world = world;
    this.onChange = onChange;
    this.onChangeReadSeldom = onChangeReadSeldom;
    host = SimulatedHost.of(name, 2, PORTS);
    parts = new HostParts(name, host.system());
    bootedAt = world.now().minus(Duration.ofDays(10));
    setBootId();
  }

  private static String xid(String gpu, int code, String text) {
    return "NVRM: Xid (PCI:"
        + gpu.substring(0, 10)
        + "): "
        + code
        + ", pid=4242, name=train, "
        + text;
  }

  Collection<Fault> faults() {
    return faults.values();
  }

  boolean has(Kind kind) {
    return faults.containsKey(kind);
  }

  /** Whether NVML would answer an agent that had to open it now. */
  boolean nvmlAnswers() {
    return nvmlErrorEndsAt == null
        && !has(Kind.UVM_MISSING)
        && !has(Kind.DRIVER_HUNG)
        && !has(Kind.DRIVER_MISMATCH);
  }

  /** Whether an agent that looked now could read the fault. */
  boolean shows(Fault fault) {
    return switch (fault.kind) {
      case DRIVER_HUNG -> !has(Kind.UVM_MISSING);
      case DRIVER_MISMATCH -> !has(Kind.UVM_MISSING) && !has(Kind.DRIVER_HUNG);
      case WRONG_UNDER_LOAD, SLOW_UNDER_LOAD -> fault.hasFailedTest;
      case GPU_HUNG, GPU_UNKNOWN_ERROR -> nvmlAnswers() && !hasLostGpu();
      default -> fault.kind.source == Fault.Source.NVML ? nvmlAnswers() : !fault.latent;
    };
  }

  /** A node has one fault of a kind at a time. */
  void add(Fault fault) {
    if (faults.putIfAbsent(fault.kind, fault) == null) {
      world.log(host.name(), "gets " + fault);
      allFaults.add(fault);
      if (fault.kind == Kind.PORT_DOWN || fault.kind == Kind.SWITCH_DOWN) {
        linkLosses.add(world.now());
      }
      if (fault.kind == Kind.MEMORY_ERROR) {
        parts.countMemoryError();
      }
      logFault(fault);
      showChangeOf(fault.kind);
    }
  }

  void remove(Predicate<Fault> which) {
    for (Fault fault : faults.values().stream().filter(which).toList()) {
      world.log(host.name(), "is rid of " + fault.kind);
      faults.remove(fault.kind);
      if (fault.kind == Kind.UVM_MISSING) {
        host.gpus().makeUvmNodes();
      }
      showChangeOf(fault.kind);
    }
  }

  private void showChangeOf(Kind kind) {
    if (kind.source == Fault.Source.HOST) {
      parts.show(this::has);
      onChangeReadSeldom.accept(HardwareRules.TIME_TO_DETECT_ON_HOST);
    } else if (READ_SELDOM.contains(kind)) {
      onChangeReadSeldom.accept(Machine.TICKING_AFTER_A_CHANGE_READ_SELDOM);
    }
    show();
  }

  /** An Xid from which the GPU recovers by itself. Only an hour without another shows that. */
  void addTransientXid(Duration ago) {
    var fault = new Fault(Kind.XID_119, ActionType.RESET_GPU);
    fault.endsAt = world.now().minus(ago).plus(Duration.ofHours(1));
    faults.put(fault.kind, fault);
    allFaults.add(fault);
    log(XID_119, ago);
  }

  /** NVML fails for a while, with nothing wrong with the GPUs. */
  void failNvml(Duration lasting) {
    world.log(host.name(), "NVML fails for " + lasting);
    nvmlErrorEndsAt = world.now().plus(lasting);
    show();
  }

  void log(String line, Duration ago) {
    host.kernel().setUptime(uptime().minus(ago));
    host.kernel().log(line);
    showUptime();
    onChange.run();
  }

  Duration uptime() {
    return Duration.between(bootedAt, world.now());
  }

  /** An agent that is running counts on from what it last read. */
  void showUptime() {
    host.kernel().setUptime(uptime());
  }

  /** Lets time pass on a node that is running. */
  void step(boolean takesJobs) {
    Instant now = world.now();
    if (nvmlErrorEndsAt != null && !now.isBefore(nvmlErrorEndsAt)) {
      nvmlErrorEndsAt = null;
      show();
    }
    if (trainedAt != null && !now.isBefore(trainedAt)) {
      trainedAt = null;
      show();
    }
    if (faults.isEmpty()) {
      return;
    }
    remove(fault -> !now.isBefore(fault.endsAt));
    if (has(Kind.PORT_FLAPPING) && !now.isBefore(nextFlapAt)) {
      flap();
    }
    for (Fault fault : faults.values()) {
      if (fault.latent && takesJobs && world.random.nextInt(24) == 0) {
        world.log(host.name(), "a job runs into " + fault.kind + " again");
        logFault(fault);
        show();
      }
    }
  }

  void flap() {
    nextFlapAt = world.now().plus(BETWEEN_FLAPS);
    linkLosses.add(world.now());
    host.ports().count(FLAPPING_PORT, "link_downed", 1);
    onChange.run();
  }

  /** The log is empty, the counters are zero, and the ports take a while to train. */
  void boot(Duration training) {
    remove(fault -> fault.isFixedBy(ActionType.REBOOT) || fault.kind == Kind.MEMORY_ERROR);
    parts.boot();
    parts.show(this::has);
    host.kernel().boot();
    setBootId();
    bootedAt = world.now().minus(UPTIME_AT_START);
    trainedAt = world.now().plus(training);
    nvmlErrorEndsAt = null;
    uncorrectedErrors = 0;
    makeLatent(fault -> true);
    show();
    for (int port = 0; port < PORTS; port++) {
      host.files().put(SimulatedPorts.folder(port) + "counters/link_downed", 0);
    }
  }

  private void setBootId() {
    host.files().put("/proc/sys/kernel/random/boot_id", host.name() + "-boot" + boots++);
  }

  /** A repair has run on the GPU that has the faults, or on its driver. */
  void repairGpu(ActionType action) {
    remove(fault ->
        fault.isFixedBy(action)
            && (action != ActionType.RESET_GPU || !fault.kind.isUnresponsiveGpu()));
    uncorrectedErrors = 0;
    makeLatent(fault -> fault.kind != Kind.PCIE_FATAL);
    show();
  }

  /** A reset has run on the GPU that can stop answering. */
  void resetLosableGpu() {
    remove(fault -> fault.kind.isUnresponsiveGpu() && fault.isFixedBy(ActionType.RESET_GPU));
  }

  /** From now on, only a test or a job will show these faults, if the log was all that did. */
  void makeLatent(Predicate<Fault> which) {
    faults.values().stream()
        .filter(fault -> fault.kind.source == Fault.Source.LOG && which.test(fault))
        .forEach(fault -> fault.latent = true);
  }

  private void logFault(Fault fault) {
    fault.latent = false;
    uncorrectedErrors += fault.kind == Kind.XID_48 ? 1 : 0;
    String line =
        switch (fault.kind) {
          case XID_48 -> xid(GPU, 48, "An uncorrectable double bit error (DBE) has been detected");
          case XID_119 -> XID_119;
          case XID_79 -> xid(LOSABLE_GPU, 79, "GPU has fallen off the bus.");
          case PCIE_FATAL ->
              "nvidia "
                  + GPU
                  + ": PCIe Bus Error: severity=Uncorrectable (Fatal), type=Transaction Layer,"
                  + " (Receiver ID)";
          default -> null;
        };
    if (line != null) {
      log(line, Duration.ZERO);
    }
  }

  boolean hasUnresponsiveGpu() {
    return has(Kind.GPU_HUNG) || has(Kind.GPU_UNKNOWN_ERROR);
  }

  boolean hasLostGpu() {
    return has(Kind.GPU_LOST) || has(Kind.XID_79);
  }

  /** Makes the host's files and NVML show the faults as they are now. */
  private void show() {
    showPorts();
    host.tests().throttle("mlx5_0", has(Kind.SLOW_UNDER_LOAD) ? 0.48 : 0.96);
    SimulatedGpus gpus = host.gpus();
    gpus.failLibraryWith(
        has(Kind.DRIVER_MISMATCH)
            ? NvmlCode.VERSION_MISMATCH
            : nvmlErrorEndsAt != null ? NvmlCode.UNKNOWN_ERROR : NvmlCode.SUCCESS);
    gpus.failWith(
        1,
        hasLostGpu()
            ? NvmlCode.GPU_LOST
            : has(Kind.GPU_UNKNOWN_ERROR) ? NvmlCode.UNKNOWN_ERROR : NvmlCode.SUCCESS);
    host.files()
        .putBytes(
            PciBus.DEVICES + LOSABLE_GPU + "/config",
            HexFormat.of().parseHex(hasLostGpu() ? "ffffffffffffffff" : "de10302306041000"));
    gpus.set(0, NvmlValue.ECC_UNCORRECTED, uncorrectedErrors);
    gpus.set(0, NvmlValue.RECOVERY_ACTION, has(Kind.RESET_NEEDED) ? 1 : 0);
    gpus.set(0, NvmlValue.NVLINKS_ACTIVE, has(Kind.NVLINK_DOWN) ? ALL_NVLINKS >> 2 : ALL_NVLINKS);
    gpus.set(0, NvmlValue.FABRIC_STATE, has(Kind.FABRIC_NOT_READY) ? 2 : 3);
    gpus.set(0, NvmlValue.REMAP_PENDING, has(Kind.REMAP_PENDING) ? 1 : 0);
    gpus.set(0, NvmlValue.REMAP_FAILED, has(Kind.REMAP_FAILED) ? 1 : 0);
    keepUvmNodesMissing();
    onChange.run();
  }

  /** Whatever has deleted them does so again, if a repair has not fixed that. */
  void keepUvmNodesMissing() {
    if (has(Kind.UVM_MISSING)) {
      host.gpus().removeUvmNodes();
    }
  }

  private void showPorts() {
    SimulatedPorts ports = host.ports();
    boolean down = has(Kind.PORT_DOWN) || has(Kind.SWITCH_DOWN) || trainedAt != null;
    if (down && !portIsDown) {
      ports.pullCable(0);
    } else if (!down && has(Kind.PORT_SLOW)) {
      ports.setState(0, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (2X NDR)");
    } else if (!down) {
      ports.bringUp(0);
    }
    portIsDown = down;
    host.files()
        .put(
            PciBus.DEVICES + SimulatedPorts.address(0) + "/current_link_width",
            has(Kind.PCIE_NARROW) ? 8 : 16);
  }
}
