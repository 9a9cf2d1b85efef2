package io.rackmedic.agent;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** An nvidia-smi that refuses what its manual and NVIDIA's guides say that the real one refuses. */
final class NvidiaSmiStandIn {
  /** The only GPU that can have MIG instances. */
  static final String MIG_GPU = SimulatedGpus.address(0);

  private static final String MIG_FOLDER = "/proc/driver/nvidia/capabilities/gpu0/mig";
  private static final Map<String, String> NAMES = Map.of("9", "3g.40gb", "19", "1g.10gb");

  /** By the start of their placement, which also gives their id. */
  final Map<Integer, Instance> instances = new TreeMap<>();

  boolean migMode;
  boolean switchesWereReset;
  private final SimulatedHost host;

  /** A GPU instance, and the profiles of its compute instances. The profile "whole" fills it. */
  record Instance(String profile, List<String> compute) {}

  NvidiaSmiStandIn(SimulatedHost host) {
    this.host = host;
    host.control().installRunning("nvidia-smi", launch -> Running.ended(run(launch)));
    host.control()
        .wrap(
            "rmmod",
            (launch, plain) -> {
              if (launch.arguments().contains("nvidia")) {
                migMode = false;
                instances.clear();
              }
              return plain.apply(launch);
            });
  }

  void addInstance(int start, String profile, String... compute) {
    migMode = true;
    instances.put(start, new Instance(profile, new ArrayList<>(List.of(compute))));
    host.files().put(MIG_FOLDER + "/gi" + (start + 1) + "/access", "");
  }

  private Step run(Launch launch) {
    List<String> words = launch.arguments();
    try {
      String refusal =
          words.contains("--gpu-reset")
              ? reset(words)
              : words.contains("mig") ? changeMig(words) : "";
      migMode |= words.contains("-mig");
      return new Step(
          launch.shown(), refusal.isEmpty() ? 0 : 255, refusal.isEmpty() ? list(words) : refusal);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String reset(List<String> words) throws IOException {
    boolean all = !words.contains("-i");
    boolean fabricManager = !Processes.find(host.files(), Set.of("nv-fabricmanage")).isEmpty();
    PciBus bus = PciSource.readOnce(host.files());
    boolean inUse =
        host.kernel().isLoaded("nvidia_drm")
            || host.gpus().isLibraryOpen()
            || DeviceUsers.of(host.files(), DeviceUsers.GPUS.asMatchPredicate()).stream()
                .anyMatch(user -> all || !user.name().equals("nv-fabricmanage"));
    if (inUse || (all && fabricManager)) {
      return "The following GPUs could not be reset: In use by another client";
    }
    if (!all
        && (bus.gpus().getFirst().deviceId() < 0x2000 || (bus.hasNvswitches() && !fabricManager))) {
      return "The GPU cannot be reset without its NVLink peers";
    }
    switchesWereReset |= all;
    if (all || words.contains(MIG_GPU)) {
      destroyInstances();
    }
    return "";
  }

  private String changeMig(List<String> words) {
    if (!migMode) {
      return "No MIG-enabled devices found.";
    }
    String argument = words.get(2);
    switch (words.get(1)) {
      case "-dci" -> instances.values().forEach(instance -> instance.compute().clear());
      case "-dgi" -> {
        if (instances.values().stream().anyMatch(instance -> !instance.compute().isEmpty())) {
          return "Unable to destroy GPU instance: In use by another client";
        }
        destroyInstances();
      }
      case "-cgi" -> {
        int start = Integer.parseInt(argument.substring(argument.indexOf(':') + 1));
        if (instances.containsKey(start)) {
          return "Failed to create GPU instances: Insufficient Resources";
        }
        String[] compute = words.contains("-C") ? new String[] {"whole"} : new String[0];
        addInstance(start, argument.substring(0, argument.indexOf(':')), compute);
      }
      case "-cci" ->
          instances
              .get(Integer.parseInt(words.get(4)) - 1)
              .compute()
              .addAll(List.of(argument.split(",", -1)));
      default -> {}
    }
    return "";
  }

  private void destroyInstances() {
    instances.clear();
    host.files().remove(MIG_FOLDER);
  }

  private String list(List<String> words) {
    var rows = new ArrayList<String>();

    instances.forEach((start, instance) -> {
      String name = NAMES.get(instance.profile());
      if (words.contains("-lgi")) {
        rows.add(
            "|   0  MIG %s   %s   %d   %d:1     |"
                .formatted(name, instance.profile(), start + 1, start));
      }
      for (String compute : instance.compute()) {
        boolean whole = compute.equals("whole");
        if (words.contains("-lci")) {
          rows.add(
              "|   0   %d   MIG %s   %s   0   0:1   |"
                  .formatted(start + 1, whole ? name : "1c." + name, whole ? "2" : compute));
        }
      }
    });
    return rows.stream().collect(joining("\n+---+\n"));
  }
}
