package io.rackmedic.core.node;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.Bounds;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The best that a node has been seen to have. It never gets worse, so the agent's copy and the
 * collector's can be merged at any time. An operator who accepts a change starts a new generation,
 * which replaces the older ones.
 *
 * @param gpus the PCI addresses of the most GPUs that it has had at once
 * @param ports the ports that have been active, by an identity that survives renaming
 * @param most the highest that some counts have been, such as a GPU's active NVLinks
 * @param knownGpus what each GPU said of itself when it last answered, by PCI address; absent if
 *     none has
 * @param host absent if there is nothing to know, and from releases before it was added
 * @param checked the latest {@link FindingKind#edition} of the checks that has had its first look
 *     at the node; absent for the first
 * @param blindChecks those whose first look is still to come, because they could not read the node
 */
public record Baseline(
    long generation,
    Set<String> gpus,
    Map<String, KnownPort> ports,
    Set<String> modules,
    Map<String, Integer> most,
    @Nullable Map<String, KnownGpu> knownGpus,
    @Nullable KnownHost host,
    @Nullable Integer checked,
    @Nullable Set<String> blindChecks) {
  public static final Baseline EMPTY = new Baseline(0, Set.of(), Map.of(), Set.of(), Map.of());
  private static final int MAX_ENTRIES = 256;

  /** What {@code most} counts for a device. */
  public enum Count {
    NVLINKS("nvlinks"),
    ROCE_GID("roce-gid"),
    PCIE_LANES("pcie-lanes"),
    MEMORY_MIB("mebibytes"),
    CORES("cores");

    private final String prefix;

    Count(String prefix) {
      this.prefix = prefix;
    }

    /** The stored key. */
    public String keyFor(String device) {
      return prefix + " " + device;
    }
  }

  /** A port at its best. Zero stands for a rate or width that was never read. */
  public record KnownPort(String name, double rateGbps, int lanes, @Nullable String guid) {
    public KnownPort {
      name = Bounds.name(name);
      rateGbps = rateGbps >= 0 && rateGbps <= Port.HIGHEST_GBPS ? rateGbps : 0;
      guid = Bounds.optionalName(guid);
    }

    KnownPort orBetter(KnownPort newer) {
      return new KnownPort(
          newer.name,
          Math.max(rateGbps, newer.rateGbps),
          Math.max(lanes, newer.lanes),
          newer.guid == null ? guid : newer.guid);
    }
  }

  /** How a technician finds a GPU that can no longer be asked. */
  public record KnownGpu(
      @Nullable String uuid,
      @Nullable String serial,
      @Nullable Integer moduleId,
      @Nullable String slot) {
    public KnownGpu {
      uuid = Bounds.optionalName(uuid);
      serial = Bounds.optionalName(serial);
      slot = Bounds.optionalName(slot);
    }
  }

  public Baseline(
      long generation,
      Set<String> gpus,
      Map<String, KnownPort> ports,
      Set<String> modules,
      Map<String, Integer> most) {
    this(generation, gpus, ports, modules, most, null, null, null, null);
  }

  public Baseline {
    // A collector has yet to look at the kinds that only a newer agent knows.
    checked =
        checked == null || checked <= 1 ? null : Math.min(checked, FindingKind.LATEST_EDITION);
    blindChecks =
        blindChecks == null || blindChecks.isEmpty()
            ? null
            : Bounds.names(blindChecks, MAX_ENTRIES);
    host = KnownHost.EMPTY.equals(host) ? null : host;
    knownGpus =
        knownGpus == null || knownGpus.isEmpty()
            ? null
            : Collections.unmodifiableMap(new TreeMap<>(Bounds.byName(knownGpus, MAX_ENTRIES)));
    gpus = Bounds.names(gpus, MAX_ENTRIES);
    modules = Bounds.names(modules, MAX_ENTRIES);
    ports = Collections.unmodifiableMap(new TreeMap<>(Bounds.byName(ports, MAX_ENTRIES)));
    most = Collections.unmodifiableMap(new TreeMap<>(Bounds.byName(most, MAX_ENTRIES)));
  }

  public Optional<KnownGpu> knownGpu(String pci) {
    return Optional.ofNullable(knownGpus).map(known -> known.get(pci));
  }

  /** Whether its check may be finding what was there before an upgrade brought that check. */
  public boolean mayPredateItsCheck(Finding fault) {
    if (fault.is(FindingKind.GPU_UNRESPONSIVE)) {
      // The first look at a GPU lasts until it has answered once.
      return knownGpu(fault.device()).isEmpty();
    }
    int lookedAt = blind().contains(fault.check()) ? 1 : edition();
    return fault.isOfAKind(kind -> kind.edition() > lookedAt);
  }

  /**
   * Once this version's checks have had time to look at the node.
   *
   * @param stillBlind those that could not read it for all of that time
   */
  public Baseline afterFirstLook(Set<String> stillBlind) {
    return withLooksOf(EMPTY.checkedBy(FindingKind.LATEST_EDITION, stillBlind));
  }

  private int edition() {
    return requireNonNullElse(checked, 1);
  }

  private Set<String> blind() {
    return requireNonNullElse(blindChecks, Set.of());
  }

  /** A check that has had its first look in either has had it. */
  private Baseline withLooksOf(Baseline other) {
    if (edition() != other.edition()) {
      return edition() > other.edition() ? this : checkedBy(other.edition(), other.blind());
    }
    return other.blind().containsAll(blind())
        ? this
        : checkedBy(
            edition(),
            blind().stream().filter(other.blind()::contains).collect(Collectors.toSet()));
  }

  private Baseline checkedBy(int edition, Set<String> blind) {
    return new Baseline(generation, gpus, ports, modules, most, knownGpus, host, edition, blind);
  }

  public Baseline withKnownGpus(@Nullable Map<String, KnownGpu> known) {
    return new Baseline(generation, gpus, ports, modules, most, known, host, checked, blindChecks);
  }

  public KnownHost hostOrEmpty() {
    return requireNonNullElse(host, KnownHost.EMPTY);
  }

  public Baseline withHost(KnownHost known) {
    return new Baseline(
        generation, gpus, ports, modules, most, knownGpus, known, checked, blindChecks);
  }

  public Baseline merge(Baseline newer) {
    if (generation != newer.generation) {
      return generation > newer.generation ? withLooksOf(newer) : newer.withLooksOf(this);
    }
    var allPorts = new HashMap<>(ports);
    newer.ports.forEach((identity, port) -> allPorts.merge(identity, port, KnownPort::orBetter));
    var highest = new HashMap<>(most);
    newer.most.forEach((what, count) -> highest.merge(what, count, Math::max));
    var allKnown = new HashMap<>(requireNonNullElse(knownGpus, Map.<String, KnownGpu>of()));
    allKnown.putAll(requireNonNullElse(newer.knownGpus, Map.of()));
    // Not a union: firmware and hypervisors renumber the bus, and as many GPUs as ever is no loss.
    return new Baseline(
            generation,
            newer.gpus.size() >= gpus.size() ? newer.gpus : gpus,
            allPorts,
            union(modules, newer.modules),
            highest,
            allKnown,
            hostOrEmpty().merge(newer.hostOrEmpty()),
            checked,
            blindChecks)
        .withLooksOf(newer);
  }

  /** Forgets everything, so that what the node has now is learned as normal. */
  public Baseline accepted() {
    return new Baseline(generation + 1, Set.of(), Map.of(), Set.of(), Map.of()).withLooksOf(this);
  }

  /** A new generation, which no longer asks for what these faults find missing or worse. */
  public Baseline accepting(List<Finding> faults) {
    var keptPorts = new HashMap<>(ports);
    var keptMost = new HashMap<>(most);
    var keptGpus = new HashSet<>(gpus);
    var keptModules = new HashSet<>(modules);
    KnownHost keptHost = hostOrEmpty();
    for (Finding fault : faults) {
      String device = fault.device();
      if (fault.is(FindingKind.PCIE_NARROW) || fault.is(FindingKind.NVLINK_DOWN)) {
        Count count = fault.is(FindingKind.PCIE_NARROW) ? Count.PCIE_LANES : Count.NVLINKS;
        keptMost.remove(count.keyFor(device));
      } else {
        keptPorts
            .entrySet()
            .removeIf(port ->
                port.getValue().name().equals(device) || port.getKey().startsWith(device + "/"));
        keptMost.keySet().removeIf(key -> key.endsWith(" " + device));
        keptGpus.remove(device);
        keptModules.remove(device);
        keptHost = keptHost.without(device);
      }
    }
    return new Baseline(
        generation + 1,
        keptGpus,
        keptPorts,
        keptModules,
        keptMost,
        knownGpus,
        keptHost,
        checked,
        blindChecks);
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
  }
}
