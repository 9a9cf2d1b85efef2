package io.rackmedic.agent.probe;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the site's own code is run.
 *
 * @param user null to run it as the caller, in the caller's environment
 * @param setup shell lines that come first, such as {@code module load cuda}
 * @param programs those whose versions are surveyed
 * @param packages the same for Python packages
 */
public record ProbeSettings(
    String folder,
    @Nullable String user,
    String scratch,
    String setup,
    Duration deadline,
    List<Scheduled> schedule,
    List<String> withGpuTest,
    Set<String> programs,
    Set<String> packages,
    NcclSettings nccl) {
  public static final ProbeSettings DEFAULT =
      new ProbeSettings(
          "/etc/rackmedic/probes",
          "nobody",
          "/var/tmp",
          "",
          Duration.ofMinutes(10),
          List.of(),
          List.of(),
          Set.of("python3", "gcc", "nvcc", "mpirun"),
          Set.of("torch", "triton", "jax", "tensorflow", "numpy"),
          NcclSettings.DEFAULT);

  /** The longest that the collector waits for. */
  public static final Duration MAX_DEADLINE = Duration.ofHours(2);

  /**
   * A probe that runs by itself.
   *
   * @param besideJobs whether it may start while a process uses a GPU or an adapter
   * @param user who runs this one, in place of the user of all probes
   */
  public record Scheduled(String name, Duration every, boolean besideJobs, @Nullable String user) {}

  /** Null to run it as the caller. */
  @Nullable String userOf(String probeName) {
    return user == null
        ? null
        : schedule.stream()
            .filter(probe -> probe.name().equals(probeName))
            .flatMap(probe -> Stream.ofNullable(probe.user()))
            .findFirst()
            .orElse(user);
  }

  /** For a command, which also asks about what a profile names. */
  public ProbeSettings alsoSurveying(Set<String> morePrograms, Set<String> morePackages) {
    return new ProbeSettings(
        folder,
        user,
        scratch,
        setup,
        deadline,
        schedule,
        withGpuTest,
        Set.copyOf(Stream.concat(programs.stream(), morePrograms.stream()).toList()),
        Set.copyOf(Stream.concat(packages.stream(), morePackages.stream()).toList()),
        nccl);
  }

  /** For a person at the keyboard, who means the environment that they are in. */
  public ProbeSettings asCaller() {
    return new ProbeSettings(
        folder, null, scratch, setup, deadline, schedule, withGpuTest, programs, packages, nccl);
  }
}
