package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads traffic and error counters, apart from port states because each can take a minute. */
public final class PortCountersSource implements Source<PortCounters> {
  // Each failed read may put an error in the kernel log, so a file that keeps failing is rested.
  private static final int FAILURES_BEFORE_REST = 3;
  private static final int READS_OF_REST = 360;
  private static final int READS_BETWEEN_LISTINGS = 6;

  private final HostFiles files;
  private final PciRoles roles;
  private final SourceContext context;
  private final PortTrends trends;
  private final Set<String> stuck;
  private final Map<String, Adapter> adapters = new HashMap<>();
  private final Map<String, Set<String>> filesByPort = new HashMap<>();
  private final Map<String, Boolean> keepsNoCounters = new HashMap<>();
  private long reads;
  private Map<String, Integer> failures = Map.of();
  private volatile String reading = "rdma";

  private volatile String file = "";

  public PortCountersSource(HostFiles files, PciRoles roles, SourceContext context) {
    this(files, roles, context, new PortTrends(context.rises()), Set.of());
  }

  private PortCountersSource(
      HostFiles files,
      PciRoles roles,
      SourceContext context,
      PortTrends trends,
      Set<String> stuck) {
    this.context = context;
    this.trends = trends;
    this.stuck = stuck;
    this.files = files;
    this.roles = roles;
  }

  @Override
  public String name() {
    return "rdma-counters";
  }

  @Override
  public Class<PortCounters> type() {
    return PortCounters.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public Activity activity() {
    return new Activity(reading, "reading " + (file.isEmpty() ? name() : file), 1);
  }

  @Override
  public Optional<Source<?>> without(List<String> ports) {
    return Adapter.behind(ports)
        .map(adapters -> new PortCountersSource(files, roles, context, trends, adapters));
  }

  @Override
  public void invalidateCaches() {
    reads = 0;
  }

  @Override
  public PortCounters read() throws IOException {
    List<String> names = files.list(Adapter.CLASS);
    if (reads++ % READS_BETWEEN_LISTINGS == 0 || !adapters.keySet().equals(Set.copyOf(names))) {
      adapters.clear();
      filesByPort.clear();
    }
    var ports = new ArrayList<PortCounters.OfPort>();
    var stillFailing = new HashMap<String, Integer>();
    for (String name : names) {
      Adapter adapter = adapters.computeIfAbsent(name, _ -> Adapter.locate(files, roles, name));
      for (int number :
          adapter.role() == PciDevice.Role.NORMAL ? adapter.ports() : List.<Integer>of()) {
        reading = name + "/" + number;
        ports.add(
            stuck.contains(name)
                ? new PortCounters.OfPort(name, number, Map.of(), Map.of(), true, List.of())
                : follow(adapter, number, stillFailing));
      }
    }
    reading = "rdma";
    failures = stillFailing;
    return new PortCounters(List.copyOf(ports));
  }

  /** One port's errors of the link itself, read now. */
  public static Map<PortCounter, Long> linkErrors(HostFiles files, String folder) {
    var totals = new EnumMap<PortCounter, Long>(PortCounter.class);
    Stream.of(PortCounter.values())
        .filter(PortCounter::isLinkError)
        .forEach(counter ->
            counter.places().stream()
                .flatMap(place -> files.number(folder + place.path()).stream())
                .findFirst()
                .ifPresent(total -> totals.put(counter, total)));
    carrierLosses(files, folder)
        .ifPresent(losses -> totals.merge(PortCounter.LINK_DOWNED, losses, Math::max));
    return totals;
  }

  /**
   * On Ethernet most drivers leave {@code link_downed} at 0, and the network interface counts
   * instead.
   */
  private static Optional<Long> carrierLosses(HostFiles files, String folder) {
    return files
        .value(folder + "link_layer")
        .filter("Ethernet"::equals)
        .flatMap(_ -> files.value(folder + "gid_attrs/ndevs/0"))
        .flatMap(name -> files.number("/sys/class/net/" + name + "/carrier_down_count"));
  }

  private PortCounters.OfPort follow(
      Adapter adapter, int number, Map<String, Integer> stillFailing) {
    String folder = adapter.portFolder(number);
    Map<PortCounter, Double> totals = readPort(folder, stillFailing);
    file = folder + "state";
    boolean active =
        files.value(file).flatMap(PortState::parse).filter(PortState::isActive).isPresent();
    List<PortCounter> missing = active ? missingCounters(folder, totals) : List.of();
    file = "";
    Map<PortCounter, Long> recent =
        trends.update(
            reading, totals, active, context.uptime().get(), context.settling().getAsBoolean());
    return new PortCounters.OfPort(
        adapter.name(),
        number,
        totals,
        recent,
        trends.hasUnreadableCounter(reading, totals),
        missing);
  }

  private List<PortCounter> missingCounters(String folder, Map<PortCounter, Double> totals) {
    String linkLayer = files.value(folder + "link_layer").orElse("");
    List<PortCounter> missing =
        Stream.of(PortCounter.values())
            .filter(counter -> counter.isExpectedOn(linkLayer) && !totals.containsKey(counter))
            .toList();
    return missing.contains(PortCounter.LINK_DOWNED) && keepsNoCounters(folder)
        ? List.of()
        : missing;
  }

  /** A virtual function may have no performance management agent, and then says so in each file. */
  private boolean keepsNoCounters(String folder) {
    return keepsNoCounters.computeIfAbsent(
        folder,
        _ -> files.value(folder + "counters/link_downed").equals(Optional.of("N/A (no PMA)")));
  }

  private Map<PortCounter, Double> readPort(String folder, Map<String, Integer> stillFailing) {
    Set<String> present = filesByPort.computeIfAbsent(folder, this::counterFiles);
    var totals = new EnumMap<PortCounter, Double>(PortCounter.class);
    for (PortCounter counter : PortCounter.values()) {
      counter.places().stream()
          .filter(place -> present.contains(place.path()))
          .findFirst()
          .ifPresent(place ->
              readUnlessResting(folder + place.path(), stillFailing)
                  .ifPresent(total -> totals.put(counter, Numbers.unsigned(total) * place.unit())));
    }
    carrierLosses(files, folder)
        .ifPresent(
            losses -> totals.merge(PortCounter.LINK_DOWNED, Numbers.unsigned(losses), Math::max));
    return Collections.unmodifiableMap(totals);
  }

  private Set<String> counterFiles(String folder) {
    return Stream.of("counters", "counters_ext", "hw_counters")
        .flatMap(
            group -> files.optionalList(folder + group).stream().map(name -> group + "/" + name))
        .collect(Collectors.toSet());
  }

  private Optional<Long> readUnlessResting(String path, Map<String, Integer> stillFailing) {
    file = path;
    int failed = failures.getOrDefault(path, 0);
    Optional<Long> total =
        failed < FAILURES_BEFORE_REST || failed % READS_OF_REST == 0
            ? files.number(path)
            : Optional.empty();
    if (total.isEmpty()) {
      stillFailing.put(path, failed + 1);
    }
    return total;
  }
}
