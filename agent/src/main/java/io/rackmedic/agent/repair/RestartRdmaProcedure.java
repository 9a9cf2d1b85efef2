package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.rdma.Ipoib;
import io.rackmedic.agent.rdma.IpoibSource;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Restarts openibd, or on a host without it reloads the RDMA drivers. From B200 on, Fabric Manager
 * uses an adapter. NVIDIA allows it a new start only after a reset of the GPUs, so that is part of
 * this.
 *
 * @param mayResetGpus whether the node's settings allow that reset
 */
record RestartRdmaProcedure(RepairContext context, boolean mayResetGpus) implements Procedure {
  private static final String OPENIBD = "/etc/init.d/openibd";
  private static final String FABRIC_MANAGER = Daemon.FABRIC_MANAGER.label();
  private static final Duration OPENIBD_DEADLINE = Duration.ofMinutes(5);
  private static final List<String> DRIVERS =
      List.of("mlx5_ib", "mlx4_ib", "efa", "irdma", "bnxt_re", "rdma_rxe");

  /** openibd passes over these while they are idle, unloads mlx5, and then stops at them. */
  private static final List<String> UNKNOWN_TO_OPENIBD =
      List.of(
          "rpcrdma",
          "nvme_rdma",
          "nvmet_rdma",
          "ib_isert",
          "ib_srpt",
          "smc_diag",
          "smc",
          "irdma",
          "bnxt_re",
          "efa");

  /** Daemons that hold the adapters, by their processes' names, and the units that may run them. */
  private static final Map<String, List<String>> UNITS =
      new TreeMap<>(
          Map.of(
              "opensm",
              List.of("opensmd", "opensm"),
              "ibacm",
              List.of("ibacm.socket", "ibacm"),
              "srp_daemon",
              List.of("srp_daemon"),
              "rdma-ndd",
              List.of("rdma-ndd"),
              "nvlsm",
              List.of("nvidia-fabricmanager"),
              "nv-fabricmanage",
              List.of("nvidia-fabricmanager")));

  private static final Pattern ADDRESS =
      Pattern.compile("\\binet6? (\\S+) (?!.*(?:dynamic|scope link))");

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    if (context.has(OPENIBD)) {
      return PciSource.readOnce(context.files()).devices().stream()
          .filter(device ->
              device.kind() == PciDevice.Kind.MELLANOX_ADAPTER && device.isPassedThrough())
          .findFirst()
          .map(device ->
              "the adapter " + device.address() + " is passed through to a virtual machine");
    }
    return context.loaded(DRIVERS).isEmpty()
        ? Optional.of("there is no openibd, and no RDMA driver is loaded as a module")
        : context.lacks("rmmod", "kmod");
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    Optional<String> dependent = new RdmaDependents(context.files(), context.has(OPENIBD)).find();
    if (dependent.isEmpty() && stopsFabricManager()) {
      dependent =
          whyNoGpuReset()
              .map(
                  "it would restart Fabric Manager, which needs a reset of the GPUs, but "::concat);
    }
    return dependent.isPresent()
        ? dependent
        : holders().stream()
            .filter(user ->
                user.isMonitor() && (!UNITS.containsKey(user.name()) || !context.has("systemctl")))
            .findFirst()
            .map(Object::toString);
  }

  private List<DeviceUsers.User> holders() throws IOException {
    return DeviceUsers.of(context.files(), DeviceUsers.ADAPTERS.asMatchPredicate());
  }

  @Override
  public void perform(Transcript transcript) throws IOException {

    // Even when it refuses, openibd has stopped ibacm and srp_daemon, so we stop them ourselves and
    // put their start into the undo log.
    Stream<String> running =
        Stream.concat(
            holders().stream().map(DeviceUsers.User::name),
            Processes.find(context.files(), Set.of("opensm", "ibacm", "srp_daemon"))
                .values()
                .stream());
    if (!context.stopServices(
        running
            .flatMap(name -> UNITS.getOrDefault(name, List.of()).stream())
            .distinct()
            .filter(unit -> !unit.equals(FABRIC_MANAGER))
            .toList(),
        transcript)) {
      return;
    }
    Optional<DeviceUsers.User> left =
        holders().stream().filter(user -> !isFabricManager(user)).findFirst();
    List<PciDevice> adapters =
        PciSource.readOnce(context.files()).all(PciDevice.Kind.MELLANOX_ADAPTER);
    if (left.isPresent() && !left.get().isMonitor()) {
      transcript.defer(ActionResult.IN_USE + left.get());
    } else if (left.isPresent()) {
      transcript.refuse(left.get() + ", and Rackmedic knows no systemd unit that stops it");
    } else if (!context.unload(List.of("nvidia_peermem"), transcript)) {
      transcript.defer("nvidia_peermem would not unload, and it holds the RDMA modules");
    } else if (context.has(OPENIBD) && !context.unload(UNKNOWN_TO_OPENIBD, transcript)) {
      transcript.defer("a module that holds the RDMA modules would not unload");
    } else if (!stopsFabricManager() || stopFabricManager(transcript)) {
      restart(adapters, transcript);
    }
  }

  private void restart(List<PciDevice> adapters, Transcript transcript) throws IOException {
    if (!context.has(OPENIBD)) {
      // The adapters' firmware is watched by mlx5_core, which stays loaded.
      if (reloadDrivers(transcript)) {
        context.services().devicesReset(Action.ResetPort::isPort);
      }
    } else if (restartOpenibd(transcript)) {
      context
          .services()
          .devicesReset(device ->
              Action.ResetPort.isPort(device)
                  || device.startsWith("mlx")
                  || adapters.stream().anyMatch(adapter -> adapter.address().equals(device)));
    }
  }

  private static boolean isFabricManager(DeviceUsers.User user) {
    return user.isMonitor() && UNITS.getOrDefault(user.name(), List.of()).contains(FABRIC_MANAGER);
  }

  private boolean stopsFabricManager() throws IOException {
    return holders().stream().anyMatch(RestartRdmaProcedure::isFabricManager);
  }

  private Optional<String> whyNoGpuReset() throws IOException {
    if (!mayResetGpus || new Hooks(context, ActionType.RESET_GPU).hasBeforeHook()) {
      return Optional.of("the node's settings forbid reset-gpu, or give it a hook of its own");
    }
    var reset = new ResetGpuProcedure(List.of(), context);
    Optional<String> reason = reset.whyNotApplicable();
    return reason.isPresent() ? reason : reset.obstacle();
  }

  /** No GPU test follows this reset, so it ends no fault of a GPU. */
  private boolean stopFabricManager(Transcript transcript) throws IOException {
    if (!new ResetGpuProcedure(List.of(), context)
            .resetGpus(GpuSurvey.take(context.files()), transcript)
        && !transcript.isRefused()) {
      context
          .undoLog()
          .addLoss("Fabric Manager was restarted, and the GPU reset that it needs has failed");
    }
    return !transcript.isRefused();
  }

  private boolean restartOpenibd(Transcript transcript) throws IOException {
    UndoStep start = context.undoLog().push(Absence.NOTICED, OPENIBD, "start");
    boolean done =
        transcript
            .add(context.host().control().run(OPENIBD, List.of("restart"), OPENIBD_DEADLINE))
            .succeeded();
    if (done) {
      context.undoLog().cancel(start);
    }
    return done;
  }

  /**
   * The undo log loads the drivers again. It runs in reverse order, so the addresses and links,
   * which need the drivers, are pushed first.
   */
  private boolean reloadDrivers(Transcript transcript) throws IOException {
    for (Ipoib.Interface ipoib :
        context.has("ip")
            ? new IpoibSource(context.files()).read().interfaces()
            : List.<Ipoib.Interface>of()) {
      if (ipoib.up()) {
        context.undoLog().push(Absence.NOTICED, "ip", "link", "set", "dev", ipoib.name(), "up");
        for (String address :
            ADDRESS
                .matcher(context.run("ip", "-o", "address", "show", "dev", ipoib.name()).output())
                .results()
                .map(found -> found.group(1))
                .toList()) {
          context
              .undoLog()
              .push(Absence.UNNOTICED, "ip", "address", "replace", address, "dev", ipoib.name());
        }
      }
    }
    for (String device : context.files().list(Adapter.CLASS)) {
      Optional<String> parent = context.files().value(Adapter.CLASS + "/" + device + "/parent");
      if (parent.isPresent()) {
        context
            .undoLog()
            .push(
                Absence.NOTICED,
                "rdma",
                "link",
                "add",
                device,
                "type",
                "rxe",
                "netdev",
                parent.get());
      }
    }
    return context.unload(DRIVERS, transcript);
  }
}
