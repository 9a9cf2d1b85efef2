package io.rackmedic.agent.service;

import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.UnitState;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows slurmd, the kubelet and the container runtimes among the host's processes. */
public final class JobDaemonsSource implements Source<JobDaemons> {
  /** A search reads a file for every process. */
  private static final Duration SLOWEST_SEARCH = Duration.ofMinutes(10);

  private static final Duration FASTEST_QUESTION = Duration.ofSeconds(20);

  private final HostFiles files;
  private final Function<String, UnitState> systemd;
  private final Supplier<Duration> uptime;
  private final Supplier<Baseline> baseline;
  private final Map<JobDaemon, String> pids = new EnumMap<>(JobDaemon.class);
  private final Set<JobDaemon> own = EnumSet.noneOf(JobDaemon.class);
  private final Map<JobDaemon, Absence> absences = new EnumMap<>(JobDaemon.class);
  private Set<JobDaemon> enabled = Set.of();
  private @Nullable Duration searchedAt;

  /** The longer it lasts, the more seldom systemd is asked about it. */
  private record Absence(Duration since, Duration askedAt, UnitState unit) {
    boolean isDue(Duration now) {
      Duration wait = Collections.min(List.of(askedAt.minus(since), SLOWEST_SEARCH));
      return now.minus(askedAt).compareTo(Collections.max(List.of(wait, FASTEST_QUESTION))) >= 0;
    }

    boolean isExplained() {
      return unit != UnitState.FAILED && unit != UnitState.UNKNOWN;
    }
  }

  public JobDaemonsSource(
      HostFiles files,
      Function<String, UnitState> systemd,
      Supplier<Duration> uptime,
      Supplier<Baseline> baseline) {
    this.files = files;
    this.systemd = systemd;
    this.uptime = uptime;
    this.baseline = baseline;
  }

  @Override
  public String name() {
    return "job-daemons";
  }

  @Override
  public Class<JobDaemons> type() {
    return JobDaemons.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  /** Each question to systemd has a deadline of its own. */
  @Override
  public Activity activity() {
    return new Activity(name(), "looking for the daemons that start jobs", 40);
  }

  @Override
  public void invalidateCaches() {
    searchedAt = null;
  }

  @Override
  public JobDaemons read() throws IOException {
    Duration now = uptime.get();
    boolean routine =
        searchedAt == null || now.minus(searchedAt).abs().compareTo(SLOWEST_SEARCH) >= 0;
    pids.entrySet()
        .removeIf(known -> !Processes.isNamed(files, known.getValue(), known.getKey().process()));
    own.retainAll(pids.keySet());
    // One that keeps crashing is seen now and then, so it is back only when a process has lasted.
    absences.keySet().removeAll(pids.keySet());
    List<JobDaemon> missed = expected().filter(daemon -> !pids.containsKey(daemon)).toList();
    boolean search = routine || missed.stream().anyMatch(daemon -> isSought(daemon, now));
    if (search) {
      searchedAt = now;
      enabled = enabled();
    }

    var states = new EnumMap<JobDaemon, JobDaemons.State>(JobDaemon.class);
    if (expected().findAny().isPresent() && !Processes.areVisible(files)) {
      expected().forEach(daemon -> states.put(daemon, JobDaemons.State.HIDDEN));
      return new JobDaemons(states, Set.of());
    }
    if (search && Processes.areVisible(files)) {
      search();
    }
    absences.keySet().retainAll(expected().toList());
    expected().forEach(daemon -> stateOf(daemon, now).ifPresent(is -> states.put(daemon, is)));
    return new JobDaemons(states, Set.copyOf(own));
  }

  private Stream<JobDaemon> expected() {
    Set<String> had = baseline.get().hostOrEmpty().daemons();
    return Stream.of(JobDaemon.values())
        .filter(daemon ->
            enabled.contains(daemon) || own.contains(daemon) || had.contains(daemon.label()));
  }

  private boolean isSought(JobDaemon daemon, Duration now) {
    Absence absence = absences.get(daemon);
    return absence == null
        || absence.isDue(now)
        || !absence.isExplained()
        // systemd keeps this link for as long as it runs the unit.
        || (absence.unit() != UnitState.ACTIVE
            && files.linkName("/run/systemd/units/invocation:" + daemon.unit()).isPresent());
  }

  /** Packages make these links even where systemd does not run, as in a container. */
  private Set<JobDaemon> enabled() {
    if (!files.value("/proc/1/comm").orElse("systemd").equals("systemd")) {
      return Set.of();
    }
    return Stream.of(JobDaemon.values())
        .filter(daemon -> Daemon.isEnabled(files, daemon.unit()))
        .collect(Collectors.toSet());
  }

  /** A job or a pod can run programs of these names too. */
  private void search() throws IOException {
    Map<String, JobDaemon> sought =
        Stream.of(JobDaemon.values())
            .filter(daemon -> !own.contains(daemon))
            .collect(Collectors.toMap(JobDaemon::process, daemon -> daemon));
    for (Map.Entry<String, String> process : Processes.find(files, sought.keySet()).entrySet()) {
      String pid = process.getKey();
      JobDaemon daemon = requireNonNull(sought.get(process.getValue()));
      Map<String, String> status =
          Numbers.table(files.optionalText("/proc/" + pid + "/status").orElse(""), ':');
      boolean ofHost =
          Texts.words(status.getOrDefault("Uid", "0")).stream().allMatch("0"::equals)
              && Texts.words(status.getOrDefault("NSpid", pid)).size() == 1;
      if (ofHost && "1".equals(status.get("PPid"))) {
        pids.put(daemon, pid);
        own.add(daemon);
      } else if (ofHost) {
        pids.putIfAbsent(daemon, pid);
      }
    }
  }

  /** Empty for one that has been stopped and is not enabled: the node no longer needs it. */
  private Optional<JobDaemons.State> stateOf(JobDaemon daemon, Duration now) {
    Absence absence = absences.get(daemon);
    if (absence == null && pids.containsKey(daemon)) {
      return Optional.of(JobDaemons.State.RUNNING);
    }
    if (absence == null || (absence.isDue(now) && !pids.containsKey(daemon))) {
      UnitState unit = systemd.apply(daemon.unit());
      // A busy systemd that does not answer takes back nothing that it has said.
      absence =
          absence == null
              ? new Absence(now, now, unit)
              : new Absence(
                  absence.since(), now, unit == UnitState.UNKNOWN ? absence.unit() : unit);
      absences.put(daemon, absence);
    }
    return switch (absence.unit()) {
      // Its program has another name here.
      case ACTIVE -> Optional.of(JobDaemons.State.RUNNING);
      case STOPPED -> Optional.of(JobDaemons.State.STOPPED).filter(_ -> enabled.contains(daemon));
      case NEVER_STARTED ->
          Optional.of(JobDaemons.State.NEVER_STARTED).filter(_ -> enabled.contains(daemon));
      case FAILED -> Optional.of(JobDaemons.State.FAILED);
      case UNKNOWN -> Optional.of(JobDaemons.State.GONE);
    };
  }
}
