package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.node.Inventory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The fleet as readers see it. They never wait for the thread that changes it. */
public final class FleetView {
  /**
   * A node, and its connection while it is up.
   *
   * @param revision the whole view's, when the tile last changed
   */
  public record Entry(
      NodeView view,
      Inventory inventory,
      @Nullable AgentChannel channel,
      Tile tile,
      long revision) {
    public SeriesTable readings() {
      return channel == null ? SeriesTable.EMPTY : channel.readings();
    }
  }

  private final ConcurrentSkipListMap<String, Entry> entries = new ConcurrentSkipListMap<>();
  private volatile long revision;
  private volatile long lastRemoval;
  private volatile boolean storeWorks = true;
  private volatile boolean hung;
  private volatile boolean overflowed;
  private volatile Summary summary =
      new Summary(
          AutomationSwitch.RUNNING, StepContext.Link.NONE, Site.DEFAULT, 1, 1, 0, 0, Set.of(), 0);
  private final AtomicLong internalErrors = new AtomicLong();

  /**
   * What concerns the fleet as a whole.
   *
   * @param mostOut how many nodes may be out of service
   * @param placesLeft how many more may be, which is below 0 once an operator has gone past the
   *     limit
   * @param gpuSecondsOut for how long GPUs have been out of service in all, since the start
   * @param withoutAgent the scheduler's nodes that have never had an agent
   */
  public record Summary(
      AutomationSwitch automation,
      StepContext.Link scheduler,
      Site site,
      int mostOut,
      int placesLeft,
      int outOfService,
      double gpuSecondsOut,
      Set<String> withoutAgent,
      long haltedRollouts) {

    public AutomationSwitch automationWithLevel() {
      return automation.at(site.automation(), site.overrides().size());
    }
  }

  /**
   * The tiles that a reader lacks.
   *
   * @param whole whether they are all there are
   */
  public record Changes(long revision, boolean whole, List<Tile> tiles) {}

  /** All of them for revision 0, and once a node has been removed. */
  public Changes changesSince(long known) {
    // Read first, so that a tile that changes meanwhile is sent again and never missed.
    long current = revision;
    boolean whole = known <= 0 || known < lastRemoval || known > current;
    return new Changes(
        current,
        whole,
        entries.values().stream()
            .filter(entry -> whole || entry.revision() > known)
            .map(Entry::tile)
            .toList());
  }

  public Summary summary() {
    return summary;
  }

  /** The open incidents, oldest first. */
  public List<Incident.View> incidents() {
    var members = new HashMap<Incident, List<String>>();
    entries.forEach((name, entry) ->
        entry
            .view()
            .careOrNone()
            .incidents()
            .forEach(
                incident -> members.computeIfAbsent(incident, _ -> new ArrayList<>()).add(name)));
    return members.entrySet().stream()
        .map(each -> new Incident.View(each.getKey(), each.getValue()))
        .sorted(
            Comparator.comparing((Incident.View view) -> view.incident().openedAt())
                .thenComparing(view -> view.incident().id()))
        .toList();
  }

  void show(Summary latest) {
    summary = latest;
  }

  void remove(String node) {
    entries.remove(node);
    long next = revision + 1;
    lastRemoval = next;
    revision = next;
  }

  /** In the order of their names. */
  public List<Entry> all() {
    return List.copyOf(entries.values());
  }

  public Optional<NodeView> find(String node) {
    return Optional.ofNullable(entries.get(node)).map(Entry::view);
  }

  public Optional<Entry> entry(String node) {
    return Optional.ofNullable(entries.get(node));
  }

  /** How often the fleet's own code has thrown. */
  public long internalErrors() {
    return internalErrors.get();
  }

  void countInternalError() {
    internalErrors.incrementAndGet();
  }

  public boolean storeWorks() {
    return storeWorks;
  }

  /** Whether the fleet's thread stands still. */
  public boolean isHung() {
    return hung;
  }

  /** A write that never returns has not failed, but is no better. */
  public boolean canWrite() {
    return storeWorks && !hung;
  }

  /** Whether what agents say no longer changes their findings. */
  public boolean areFindingsStale() {
    return hung || overflowed;
  }

  void show(
      NodeView view, Inventory inventory, @Nullable AgentChannel channel, @Nullable String rack) {
    Tile tile = Tile.of(view, rack);
    Entry before = entries.get(view.name());
    long latest = revision;
    long changedAt = before != null && before.tile().equals(tile) ? before.revision() : latest + 1;
    entries.put(
        view.name(), new Entry(view, inventory, view.up() ? channel : null, tile, changedAt));
    revision = Math.max(latest, changedAt);
  }

  void setStoreWorks(boolean works) {
    storeWorks = works;
    if (works) {
      overflowed = false;
    }
  }

  void setHung(boolean standsStill) {
    hung = standsStill;
  }

  /** It lasts until the store works. Returns whether this is news. */
  boolean overflow() {
    boolean news = !overflowed;
    overflowed = true;
    return news;
  }
}
