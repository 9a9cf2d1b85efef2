package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.rdma.Ipoib;
import io.rackmedic.agent.rdma.IpoibSource;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Restarts openibd, or on a host without it reloads the RDMA drivers. */
record RdmaRestarting(Stage stage) implements Procedure {
  private static final String OPENIBD = "/etc/init.d/openibd";
  private static final Duration OPENIBD_DEADLINE = Duration.ofMinutes(5);
  private static final List<String> DRIVERS =
      List.of("mlx5_ib", "mlx4_ib", "efa", "irdma", "bnxt_re", "rdma_rxe");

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
  public Optional<String> impossibility() throws IOException {
    if (stage.has(OPENIBD)) {
      return PciSource.readOnce(stage.files()).devices().stream()
          .filter(device ->
              device.kind() == PciDevice.Kind.MELLANOX_ADAPTER && device.isPassedThrough())
          .findFirst()
          .map(device -> "a virtual machine may have " + device.address());
    }
    return stage.loaded(DRIVERS).isEmpty()
        ? Optional.of("there is no openibd, and no RDMA driver is loaded as a module")
        : stage.lacks("rmmod", "kmod");
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    Optional<String> dependent = new RdmaDependents(stage.files(), stage.has(OPENIBD)).find();
    return dependent.isPresent()
        ? dependent
        : holders().stream()
            .filter(user ->
                user.isMonitor() && (!UNITS.containsKey(user.name()) || !stage.has("systemctl")))
            .findFirst()
            .map(Object::toString);
  }

  private List<DeviceUsers.User> holders() throws IOException {
    return DeviceUsers.of(stage.files(), DeviceUsers.ADAPTERS.asMatchPredicate());
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    // Even when it refuses, openibd has stopped ibacm and srp_daemon, so we stop them ourselves and
    // owe their start.
    Stream<String> running =
        Stream.concat(
            holders().stream().map(DeviceUsers.User::name),
            Processes.find(stage.files(), Set.of("opensm", "ibacm", "srp_daemon"))
                .values()
                .stream());
    if (!stage.stopServices(
        running.flatMap(name -> UNITS.getOrDefault(name, List.of()).stream()).distinct().toList(),
        transcript)) {
      return;
    }
    Optional<DeviceUsers.User> left = holders().stream().findFirst();
    List<PciDevice> adapters =
        PciSource.readOnce(stage.files()).all(PciDevice.Kind.MELLANOX_ADAPTER);
    if (left.isPresent() && !left.get().isMonitor()) {
      transcript.defer(ActionResult.IN_USE + left.get());
    } else if (left.isPresent()) {
      transcript.refuse(left.get() + ", and no unit that we know stops it");
    } else if (!stage.unload(List.of("nvidia_peermem"), transcript)) {
      transcript.defer("nvidia_peermem would not unload, and it holds the RDMA modules");
    } else if (stage.has(OPENIBD) ? restartOpenibd(transcript) : reloadDrivers(transcript)) {
      stage
          .workbench()
          .renewed(device ->
              Action.ResetPort.isPort(device)
                  || device.startsWith("mlx")
                  || adapters.stream().anyMatch(adapter -> adapter.address().equals(device)));
    }
  }

  private boolean restartOpenibd(Transcript transcript) throws IOException {
    Restorer.Debt start = stage.restorer().owe(OPENIBD, "start");
    boolean done =
        transcript
            .add(stage.host().control().run(OPENIBD, List.of("restart"), OPENIBD_DEADLINE))
            .succeeded();
    if (done) {
      stage.restorer().cancel(start);
    }
    return done;
  }

  /**
   * The drivers come back as the debts are paid. What nothing else would make again is owed first,
   * and so comes after them.
   */
  private boolean reloadDrivers(Transcript transcript) throws IOException {
    for (Ipoib.Interface ipoib :
        stage.has("ip")
            ? new IpoibSource(stage.files()).read().interfaces()
            : List.<Ipoib.Interface>of()) {
      if (ipoib.up()) {
        stage.restorer().owe("ip", "link", "set", "dev", ipoib.name(), "up");
        for (String address :
            ADDRESS
                .matcher(stage.run("ip", "-o", "address", "show", "dev", ipoib.name()).output())
                .results()
                .map(found -> found.group(1))
                .toList()) {
          stage.restorer().owe("ip", "address", "replace", address, "dev", ipoib.name());
        }
      }
    }
    for (String device : stage.files().list(Adapter.CLASS)) {
      Optional<String> parent = stage.files().value(Adapter.CLASS + "/" + device + "/parent");
      if (parent.isPresent()) {
        stage.restorer().owe("rdma", "link", "add", device, "type", "rxe", "netdev", parent.get());
      }
    }
    return stage.unload(DRIVERS, transcript);
  }
}
