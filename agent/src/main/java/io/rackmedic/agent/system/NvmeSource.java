package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.Interval;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.PciAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads each drive's state from sysfs, and now and then its SMART log from the drive itself. */
public final class NvmeSource implements Source<NvmeDrives> {
  static final String CONTROLLERS = "/sys/class/nvme";

  private static final Duration HEALTH_INTERVAL = Duration.ofMinutes(5);
  private static final Pattern CONTROLLER = Pattern.compile("nvme\\d+");
  private static final String SLOTS = "/sys/bus/pci/slots";

  /** Volumes that a cloud or a DPU attaches and detaches, and shows as drives on the PCI bus. */
  private static final Pattern VOLUME =
      Pattern.compile("Elastic Block Stor|nvme_card-pd|MSFT NVMe Accelerator|NVMe SNAP");

  /** Rises from 0 to 1 when a controller stops being live. A reset ends within its window. */
  private static final CounterRises.Counter LEFT_LIVE =
      new CounterRises.Counter(FindingKind.NVME_FAILED, "not-live", Duration.ofMinutes(3));

  private final HostFiles files;
  private final SourceContext context;
  private final Supplier<Baseline> baseline;
  private final Interval healthInterval;
  private final Map<String, NvmeHealth> health = new HashMap<>();
  private Map<String, Identity> identities = Map.of();

  private record Identity(@Nullable String serial, KnownHost.KnownDrive place, boolean builtIn) {}

  public NvmeSource(HostFiles files, SourceContext context, Supplier<Baseline> baseline) {
    this.files = files;
    this.context = context;
    this.baseline = baseline;
    this.healthInterval = new Interval(HEALTH_INTERVAL, context.uptime());
  }

  @Override
  public String name() {
    return "nvme";
  }

  @Override
  public Class<NvmeDrives> type() {
    return NvmeDrives.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  /** The wait for the drives has a limit of its own. */
  @Override
  public Activity activity() {
    return new Activity(name(), "reading the NVMe drives", 5);
  }

  @Override
  public void invalidateCaches() {
    healthInterval.expire();
  }

  @Override
  public NvmeDrives read() throws IOException {
    Map<String, Identity> before = identities;
    identities = new TreeMap<>();
    var states = new HashMap<String, String>();
    for (String name : files.list(CONTROLLERS)) {
      if (CONTROLLER.matcher(name).matches()) {
        Identity identity = identify(name, before.get(name));
        if (!identity.equals(before.get(name))) {
          health.remove(name);
          healthInterval.expire();
        }
        identities.put(name, identity);
        if (identity.builtIn()) {
          attribute(name, "state").ifPresent(state -> states.put(name, state));
        }
      }
    }
    health.keySet().retainAll(identities.keySet());
    List<String> live =
        states.keySet().stream().filter(name -> "live".equals(states.get(name))).toList();
    Set<String> wereNotLive = context.rises().having(LEFT_LIVE);
    context
        .rises()
        .reset(name ->
            wereNotLive.contains(name) && (live.contains(name) || !identities.containsKey(name)));
    if (!live.isEmpty() && healthInterval.isDue()) {
      // A drive that does not answer keeps its last log.
      files
          .nvmeHealthLogs(live)
          .forEach((name, page) -> NvmeHealth.parse(page).ifPresent(log -> health.put(name, log)));
    }

    var drives = new ArrayList<NvmeDrives.Drive>();
    identities.forEach((name, identity) -> {
      if (identity.builtIn()) {
        String state = states.get(name);
        boolean stuck = state != null && !live.contains(name) && hasStalled(name);
        drives.add(
            new NvmeDrives.Drive(
                name, identity.serial(), identity.place(), state, stuck, health.get(name)));
      }
    });
    return new NvmeDrives(drives, takenByOtherDrivers(drives));
  }

  private boolean hasStalled(String name) {
    Duration now = context.uptime().get();
    CounterRises rises = context.rises();
    if (rises.lastTotal(name, LEFT_LIVE).isEmpty()) {
      rises.update(name, Map.of(LEFT_LIVE, 0.0), _ -> true, now);
      rises.update(name, Map.of(LEFT_LIVE, 1.0), _ -> true, now);
    }
    return rises.recent(name, LEFT_LIVE, now) == 0;
  }

  /** The kernel gives a name that has become free to the next drive. */
  private Identity identify(String name, @Nullable Identity before) {
    String serial = attribute(name, "serial").map(Bounds::name).orElse(null);
    if (before != null && serial != null && serial.equals(before.serial())) {
      return before;
    }
    Optional<String> model = attribute(name, "model");
    Optional<String> pci =
        attribute(name, "address")
            .or(() -> files.linkName(CONTROLLERS + "/" + name + "/device"))
            .filter(PciAddress::isValid);
    return new Identity(
        serial,
        new KnownHost.KnownDrive(
            model.orElse(null), pci.orElse(null), pci.flatMap(this::slot).orElse(null)),
        attribute(name, "transport").orElse("pcie").equals("pcie")
            && model.filter(VOLUME.asPredicate()).isEmpty());
  }

  private Optional<String> slot(String pci) {
    return files.optionalList(SLOTS).stream()
        .filter(slot ->
            files
                .value(SLOTS + "/" + slot + "/address")
                .filter(at -> pci.startsWith(at + "."))
                .isPresent())
        .findFirst();
  }

  private Set<String> takenByOtherDrivers(List<NvmeDrives.Drive> drives) {
    return baseline.get().hostOrEmpty().drives().values().stream()
        .flatMap(known -> Stream.ofNullable(known.pci()))
        .filter(PciAddress::isValid)
        .filter(pci -> drives.stream().noneMatch(drive -> pci.equals(drive.identity().pci())))
        .filter(pci ->
            files.value(PciBus.DEVICES + pci + "/class").orElse("").startsWith("0x0108")
                && !files.linkName(PciBus.DEVICES + pci + "/driver").orElse("nvme").equals("nvme"))
        .collect(Collectors.toSet());
  }

  private Optional<String> attribute(String controller, String name) {
    return files.value(CONTROLLERS + "/" + controller + "/" + name);
  }
}
