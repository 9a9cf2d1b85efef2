package io.rackmedic.agent.repair;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.core.action.Step;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The MIG instances of one GPU, which a reset, a reload of the driver and a reboot all destroy. */
record MigLayout(String pci, List<GpuInstance> instances) {
  /** GPU, name, profile id, instance id, and placement as start:size. */
  private static final Pattern GPU_INSTANCE =
      Pattern.compile("(?m)^\\|\\s+\\d+\\s+MIG (\\S+)\\s+(\\d+)\\s+(\\d+)\\s+(\\d+):\\d+\\s+\\|");

  /** GPU, its GPU instance's id, name and profile id. */
  private static final Pattern COMPUTE_INSTANCE =
      Pattern.compile("(?m)^\\|\\s+\\d+\\s+(\\d+)\\s+MIG (\\S+)\\s+(\\d+)\\s");

  /** What nvidia-smi exits with when it finds no instance. */
  private static final int NOT_FOUND = 6;

  /** The start is that of its placement. */
  record GpuInstance(String profile, String id, String start, List<ComputeInstance> compute) {
    /** Whether one compute instance fills it, which is how nvidia-smi makes it by default. */
    boolean isUndivided() {
      return compute.size() == 1 && !compute.getFirst().name().matches("\\d+c\\..*");
    }
  }

  /** The name is as in {@code 1c.3g.40gb}, or that of its GPU instance if it fills that. */
  record ComputeInstance(String name, String profile) {}

  /** Empty if nvidia-smi does not give the whole of it. */
  static Optional<MigLayout> read(NvidiaDriver.DriverGpu gpu, int count, NvidiaSmi smi) {
    Step listed = smi.run("mig", "-lgi", "-i", gpu.pci());
    Step compute = smi.run("mig", "-lci", "-i", gpu.pci());
    List<GpuInstance> instances =
        GPU_INSTANCE.matcher(listed.output()).results().map(row -> instance(row, compute)).toList();
    boolean whole =
        listed.succeeded()
            && (compute.succeeded() || Integer.valueOf(NOT_FOUND).equals(compute.exitCode()))
            && instances.size() == count;
    return Optional.of(new MigLayout(gpu.pci(), instances)).filter(_ -> whole);
  }

  private static GpuInstance instance(MatchResult row, Step compute) {
    return new GpuInstance(
        row.group(2),
        row.group(3),
        row.group(4),
        COMPUTE_INSTANCE
            .matcher(compute.output())
            .results()
            .filter(each -> each.group(1).equals(row.group(3)))
            .map(each -> new ComputeInstance(each.group(2), each.group(3)))
            .toList());
  }

  /** The arguments of the nvidia-smi commands that make it again, in order. */
  List<List<String>> commandsToMake() {
    // From Hopper on, the mode goes with the modules.
    return Stream.concat(
            Stream.of(List.of("-mig", "1", "-i", pci)),
            instances.stream().flatMap(this::commandsToMake))
        .toList();
  }

  /**
   * An instance's id follows from its profile and placement, so it comes back with the same one.
   */
  private Stream<List<String>> commandsToMake(GpuInstance instance) {
    String placed = instance.profile() + ":" + instance.start();
    if (instance.isUndivided()) {
      return Stream.of(List.of("mig", "-cgi", placed, "-C", "-i", pci));
    }
    String profiles =
        instance.compute().stream().map(ComputeInstance::profile).collect(joining(","));
    return Stream.of(
            List.of("mig", "-cgi", placed, "-i", pci),
            List.of("mig", "-cci", profiles, "-gi", instance.id(), "-i", pci))
        .limit(profiles.isEmpty() ? 1 : 2);
  }

  List<List<String>> commandsToDestroy() {
    boolean computes = instances.stream().anyMatch(instance -> !instance.compute().isEmpty());
    return Stream.of("-dci", "-dgi")
        .skip(computes ? 0 : 1)
        .map(option -> List.of("mig", option, "-i", pci))
        .toList();
  }
}
