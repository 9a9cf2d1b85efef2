package io.rackmedic.agent.system;

import io.rackmedic.agent.host.FilesystemQuery;
import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.Interval;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the table of mounts, and asks each filesystem for its size. */
public final class FilesystemsSource implements Source<Filesystems> {
  /** Every node asks, so a server gets one call a second from each 30 of them. */
  private static final Duration INTERVAL = Duration.ofSeconds(30);

  private static final Duration LASTING = Duration.ofDays(1);
  private static final List<String> SYSTEM_FOLDERS =
      List.of("/", "/var", "/var/lib", "/var/log", "/var/spool");

  // Each rises from 0 to 1 when a filesystem turns read-only, which then outlives the agent.
  private static final CounterRises.Counter TURNED =
      new CounterRises.Counter(
          FindingKind.FILESYSTEM_READ_ONLY, "read-only", CounterRises.THIS_BOOT);
  private static final CounterRises.Counter JUST_TURNED =
      new CounterRises.Counter(
          FindingKind.FILESYSTEM_READ_ONLY, "newly-read-only", Duration.ofMinutes(1));

  private static final double LEAST_SHARE = 0.03;
  private static final long PLENTY_OF_BYTES = 5L << 30;
  private static final long PLENTY_OF_INODES = 100_000;

  private final HostFiles files;
  private final SourceContext context;
  private final MountSettings settings;
  private final Interval interval;
  private final Map<String, Duration> mountedSince = new HashMap<>();
  private String tableText = "";
  private MountTable table = new MountTable(List.of());
  private Fstab fstab = new Fstab(List.of());
  private Map<String, FilesystemStatus> statuses = Map.of();
  private List<Filesystems.Local> local = List.of();

  public FilesystemsSource(HostFiles files, SourceContext context, MountSettings settings) {
    this.files = files;
    this.context = context;
    this.settings = settings;
    this.interval = new Interval(INTERVAL, context.uptime());
  }

  @Override
  public String name() {
    return "filesystems";
  }

  @Override
  public Class<Filesystems> type() {
    return Filesystems.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  /** The waits for the filesystems have limits of their own, and a silent one is no hung driver. */
  @Override
  public Activity activity() {
    return new Activity(name(), "reading the mounts", 90);
  }

  @Override
  public void invalidateCaches() {
    interval.expire();
  }

  @Override
  public Filesystems read() {
    readTable();
    if (tableText.isBlank()) {
      return new Filesystems(null, fstab, List.of(), List.of(), Map.of());
    }
    List<Mount> disks = table.local();
    List<Mount> networked = table.networked(settings);
    List<String> automounts =
        settings.required().stream()
            .filter(point -> table.at(point).isEmpty() && table.automounterOf(point).isPresent())
            .toList();
    if (interval.isDue() || statuses.containsValue(new FilesystemStatus.Hung())) {
      fstab = Fstab.parse(files.optionalText(Fstab.PATH).orElse(""));
      statuses =
          files.filesystems(
              Stream.concat(
                      Stream.concat(disks.stream(), networked.stream())
                          .map(it ->
                              new FilesystemQuery(it.point(), it.device(), table.mayHang(it))),
                      automounts.stream().map(point -> new FilesystemQuery(point, "autofs", true)))
                  .toList());
    }

    Duration now = context.uptime().get();
    Set<String> writable = context.rises().having(TURNED);
    context
        .rises()
        .reset(
            point -> writable.contains(point) && table.at(point).filter(Mount::isDisk).isEmpty());
    local = disks.stream().map(mount -> local(mount, now)).toList();
    mountedSince.keySet().retainAll(networked.stream().map(Mount::point).toList());
    return new Filesystems(
        table,
        fstab,
        local,
        networked.stream().map(mount -> networked(mount, now)).toList(),
        automounts.stream().distinct().collect(Collectors.toMap(point -> point, this::status)));
  }

  private void readTable() {
    String text = MountTable.text(files);
    if (!text.equals(tableText)) {
      MountTable before = table;
      tableText = text;
      table = MountTable.parse(text, settings);
      if (!table.equals(before)) {
        interval.expire();
      }
    }
  }

  private FilesystemStatus status(String point) {
    return statuses.getOrDefault(point, FilesystemStatus.Usage.UNTOLD);
  }

  private Filesystems.Local local(Mount mount, Duration now) {
    FilesystemStatus status = status(mount.point());
    FilesystemStatus.Usage usage =
        status instanceof FilesystemStatus.Usage told ? told : FilesystemStatus.Usage.UNTOLD;
    Optional<Filesystems.Local> before =
        local.stream().filter(each -> each.mount().point().equals(mount.point())).findFirst();
    return new Filesystems.Local(
        mount,
        status,
        Stream.concat(SYSTEM_FOLDERS.stream(), settings.required().stream())
            .flatMap(folder -> table.holding(folder).stream())
            .anyMatch(holder -> holder.device().equals(mount.device())),
        mount.isDisk() ? wasWritable(mount, now) : Filesystems.Writable.NEVER,
        isShort(
            usage.availableBytes(),
            usage.bytes(),
            PLENTY_OF_BYTES,
            before.filter(Filesystems.Local::shortOfSpace).isPresent()),
        isShort(
            usage.freeInodes(),
            usage.inodes(),
            PLENTY_OF_INODES,
            before.filter(Filesystems.Local::shortOfInodes).isPresent()));
  }

  /**
   * It takes twice the limit to end a shortage, so that one near the limit does not come and go.
   */
  private static boolean isShort(long free, long total, long plenty, boolean wasShort) {
    return free < (wasShort ? 2 : 1) * Math.min(plenty, (long) (LEAST_SHARE * (double) total));
  }

  private Filesystems.Writable wasWritable(Mount mount, Duration now) {
    CounterRises rises = context.rises();
    String point = mount.point();
    double readOnly = mount.isReadOnly() ? 1 : 0;
    if (!rises.lastTotal(point, TURNED).equals(Optional.of(readOnly))) {
      rises.update(point, Map.of(TURNED, readOnly, JUST_TURNED, readOnly), _ -> true, now);
    }
    if (rises.recent(point, JUST_TURNED, now) > 0) {
      return Filesystems.Writable.JUST_NOW;
    }
    return rises.recent(point, TURNED, now) > 0
        ? Filesystems.Writable.EARLIER
        : Filesystems.Writable.NEVER;
  }

  private Filesystems.Networked networked(Mount mount, Duration now) {
    String point = mount.point();
    boolean configured =
        settings.required().contains(point)
            || fstab.at(point).filter(Fstab.Entry::isMountedAtBoot).isPresent();
    if (configured) {
      // Whoever takes it out of fstab is about to unmount it, so it must last anew.
      mountedSince.remove(point);
    }
    return new Filesystems.Networked(
        mount,
        status(point),
        configured,
        now.minus(mountedSince.computeIfAbsent(point, _ -> now)).compareTo(LASTING) >= 0);
  }
}
