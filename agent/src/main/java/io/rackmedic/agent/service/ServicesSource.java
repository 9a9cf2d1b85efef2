package io.rackmedic.agent.service;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the daemons among the processes. Asking systemd would start a process at each poll. */
public final class ServicesSource implements Source<Services> {
  private static final int READS_BETWEEN_BUS_SCANS = 60;

  private final HostFiles files;
  private final PciSource bus;
  private final Map<Daemon, String> pids = new EnumMap<>(Daemon.class);

  private boolean switches;
  private long reads;

  public ServicesSource(HostFiles files, PciSource bus) {
    this.files = files;
    this.bus = bus;
  }

  @Override
  public String name() {
    return "services";
  }

  @Override
  public Class<Services> type() {
    return Services.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.MEDIUM;
  }

  @Override
  public Services read() throws IOException {
    Set<Daemon> enabled =
        Stream.of(Daemon.values())
            .filter(daemon -> daemon.enabledUnit(files).isPresent())
            .collect(Collectors.toUnmodifiableSet());
    if (!Processes.areVisible(files)) {
      return new Services(enabled, null);
    }
    pids.entrySet()
        .removeIf(known -> !Processes.isNamed(files, known.getValue(), known.getKey().process()));
    if (reads++ % READS_BETWEEN_BUS_SCANS == 0) {
      switches = bus.read().hasNvswitches();
    }
    // All of /proc is searched only for a daemon that should be there and is not where it was.
    List<Daemon> sought =
        Stream.of(Daemon.values())
            .filter(daemon ->
                !pids.containsKey(daemon)
                    && (enabled.contains(daemon) || (switches && daemon == Daemon.FABRIC_MANAGER)))
            .toList();
    if (!sought.isEmpty()) {
      Processes.find(files, sought.stream().map(Daemon::process).collect(Collectors.toSet()))
          .forEach((pid, name) ->
              sought.stream()
                  .filter(daemon -> daemon.process().equals(name))
                  .forEach(daemon -> pids.put(daemon, pid)));
    }
    return new Services(enabled, Set.copyOf(pids.keySet()));
  }
}
