package io.rackmedic.agent.work;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that keep a drained node from being idle.
 *
 * @param jobs null while the node is in service: looking is too dear to do for nothing
 */
public record NodeJobs(@Nullable List<String> jobs) {
  private static final int MAX_NAMED = 5;

  /** Those on the GPUs or adapters, and Slurm's job steps, which a reboot would kill too. */
  public static List<String> find(HostFiles files) throws IOException {
    return Stream.concat(
            DeviceUsers.of(files, DeviceUsers.ALL).stream()
                .filter(user -> !user.isMonitor())
                .map(Object::toString),
            // With cgroup v2, one slurmstepd with no job is always there.
            Processes.find(files, Set.of("slurmstepd")).keySet().stream()
                .filter(pid ->
                    files
                        .optionalText("/proc/" + pid + "/cmdline")
                        .orElse("")
                        .startsWith("slurmstepd: ["))
                .map(pid -> "a Slurm job step (process " + pid + ") is running"))
        .limit(MAX_NAMED)
        .toList();
  }

  public static Source<NodeJobs> source(HostFiles files, BooleanSupplier drained) {
    return new Source<>() {
      @Override
      public String name() {
        return "users";
      }

      @Override
      public Class<NodeJobs> type() {
        return NodeJobs.class;
      }

      @Override
      public Cadence cadence() {
        return Cadence.MEDIUM;
      }

      @Override
      public NodeJobs read() throws IOException {
        return new NodeJobs(drained.getAsBoolean() ? find(files) : null);
      }
    };
  }
}
